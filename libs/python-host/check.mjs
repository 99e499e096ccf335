// Usage: node libs/python-host/check.mjs lint|format|typecheck
import { rm } from 'node:fs/promises';
import { fileURLToPath } from 'node:url';

import { build } from 'rolldown';

// Node 20 cannot run TypeScript, and the checks must not depend on a build of the whole project.
const bundle = new URL(`dist/checks-${process.pid}.mjs`, import.meta.url);
await build({
  input: fileURLToPath(new URL('src/checks.ts', import.meta.url)),
  platform: 'node',
  external: /^(?!@penstock\/)[@a-z]/,
  output: { file: fileURLToPath(bundle) },
});
const { runCheck } = await import(bundle.href);
await rm(bundle);

process.exitCode = (await runCheck(process.argv[2])) ? 0 : 1;
