// Usage: node tools/build.mjs [--out <folder>] [entry ...]
import { parseArgs } from 'node:util';

import { bundle } from './bundle.mjs';
import { inlining } from './inlined.mjs';

const { values, positionals } = parseArgs({
  options: { out: { type: 'string', default: 'dist/cli' } },
  allowPositionals: true,
});

await Promise.all([
  bundle(values.out, {
    input: positionals.length > 0 ? positionals : ['apps/cli/src/main.ts'],
    ...inlining,
    // Nest tells providers apart by class, and names them in its errors and in the OpenAPI document.
    output: { keepNames: true, chunkFileNames: '[name].js' },
  }),
  import('../libs/node-host/build.mjs'),
]);
