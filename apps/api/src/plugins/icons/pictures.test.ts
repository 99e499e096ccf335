import { once } from 'node:events';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';

import { isPublicAddress } from '@penstock/sandbox/addresses';
import { Agent } from 'undici';
import { afterAll, expect, test } from 'vitest';

import { decoded, downloaded, encoded } from './pictures.ts';

const asked: string[] = [];
const server = createServer(({ url, headers }, response) => {
  asked.push(headers.host! + url!);
  if (url === '/moved') response.writeHead(302, { location: '/icon' });
  else response.writeHead(200, { 'content-type': url === '/page' ? 'text/html' : 'image/png' });
  response.end(url === '/large' ? Buffer.alloc(300_000) : 'pixels');
}).listen(0, 'localhost');
await once(server, 'listening');
const host = `localhost:${(server.address() as AddressInfo).port}`;
const agent = new Agent();
afterAll(() => agent.destroy().then(() => server.close()));

test('a picture is fetched under its own host name, and nothing else is kept', async () => {
  const get = (path: string) => downloaded(`http://${host}${path}`, agent, () => true);
  expect(encoded((await get('/icon'))!)).toBe(`data:image/png;base64,${btoa('pixels')}`);
  for (const path of ['/moved', '/page', '/large']) expect(await get(path)).toBeUndefined();
  expect(asked).toEqual(['/icon', '/moved', '/page', '/large'].map((path) => host + path));
});

test('a name that leads to a private address is not contacted', async () => {
  expect(await downloaded(`http://${host}/private`, agent, isPublicAddress)).toBeUndefined();
  expect(asked).not.toContain(`${host}/private`);
});

test('only a picture is read from a `data:` URL', async () => {
  expect(await decoded('data:image/svg+xml;utf8,<svg/>')).toEqual({
    type: 'image/svg+xml',
    bytes: Buffer.from('<svg/>'),
  });
  for (const url of ['data:text/html,<p>', 'data:broken', 'an emoji'])
    expect(await decoded(url)).toBeUndefined();
});
