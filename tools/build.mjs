// Usage: node tools/build.mjs [--out <folder>] [entry ...]
import { mkdir, rename, writeFile } from 'node:fs/promises';
import path from 'node:path';
import { parseArgs } from 'node:util';

import { build } from 'rolldown';

import { root } from './checkout.mjs';

const { values, positionals } = parseArgs({
  options: { out: { type: 'string', default: 'dist/cli' } },
  allowPositionals: true,
});
const folder = path.resolve(root, values.out);

const { output } = await build({
  cwd: root,
  input: positionals.length > 0 ? positionals : ['apps/cli/src/main.ts'],
  platform: 'node',
  tsconfig: 'tsconfig.json',
  external: /^(?![./\0]|@penstock\/|@oxc-project\/runtime)/,
  // Nest tells providers apart by class, and names them in its errors and in the OpenAPI document.
  output: { keepNames: true, chunkFileNames: '[name].js' },
  write: false,
});

await mkdir(folder, { recursive: true });
for (const { fileName, code } of output) {
  // Renamed into place, so that a server starting at the same moment never reads half a file.
  const draft = path.join(folder, `${fileName}.${process.pid}`);
  await writeFile(draft, code);
  await rename(draft, path.join(folder, fileName));
}
