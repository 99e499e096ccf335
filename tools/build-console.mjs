import { readdir, readFile, writeFile } from 'node:fs/promises';
import { promisify } from 'node:util';
import { gzip } from 'node:zlib';

import { build } from 'vite';

import { root } from './checkout.mjs';

await build({ root: `${root}apps/console`, logLevel: 'warn' });

const assets = `${root}dist/console/assets`;
const texts = (await readdir(assets)).filter((name) => /\.(js|css)$/.test(name));
await Promise.all(
  texts.map(async (name) => {
    const packed = await promisify(gzip)(await readFile(`${assets}/${name}`), { level: 9 });
    await writeFile(`${assets}/${name}.gz`, packed);
  }),
);
