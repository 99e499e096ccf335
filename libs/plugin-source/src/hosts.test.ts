import { expect, test } from 'vitest';

import { grantsIn } from './hosts.ts';

test.for([
  ['url = "https://API.example.com/v1?q=1"', ['api.example.com:443']],
  ['http://10.0.0.5:9090, ws://[fd12::1]/feed', ['10.0.0.5:9090', '[fd12::1]:80']],
  ['postgresql+asyncpg://sales:p@ss:w0rd@dw.corp/sales', ['dw.corp:5432']],
  ['port=6432 host=dw.corp dbname=sales password=x', ['dw.corp:6432']],
  ['host=dw.corp dbname=sales', ['dw.corp:5432']],
  ['See https://docs.example.com.', ['docs.example.com:443']],
  ['f"https://{tenant}.example.com" f"https://api.{domain}/" f"http://db:{port}"', []],
  ['file://etc/passwd', []],
] as const)('%s', ([text, grants]) => {
  expect(grantsIn(text)).toEqual(grants);
});
