import { bundle } from '../../tools/bundle.mjs';
// Bundles the host with all that it imports, so that a sandbox need read only one folder.
import { root } from '../../tools/checkout.mjs';

const host = `${root}libs/node-host/src/host`;

await bundle('dist/node-host', {
  input: { host: `${host}/main.ts`, sdk: 'libs/sdk/src/index.ts', zod: `${host}/zod.ts` },
  plugins: [{ resolveId: (id) => (id === '@penstock/logging' ? `${host}/logging.ts` : null) }],
  // V8 keeps a module's text in memory for as long as the process lives.
  output: {
    minify: true,
    keepNames: true,
    entryFileNames: '[name].mjs',
    chunkFileNames: 'shared-[name].mjs',
  },
});
