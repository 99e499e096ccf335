// Writes the console's types for every route, from the API's own description of itself.
import { execFileSync } from 'node:child_process';
import { writeFile } from 'node:fs/promises';

import openapiTS, { astToString } from 'openapi-typescript';

import { root, run } from './checkout.mjs';

run(process.execPath, ['tools/build.mjs']);
const printed = execFileSync(process.execPath, [`${root}dist/cli/main.js`, 'openapi'], {
  maxBuffer: Infinity,
});
const document = JSON.parse(printed.toString());
// Zod's "any JSON" refers to itself, which an interface's member cannot.
for (const name of Object.keys(document.components.schemas)) {
  if (name.startsWith('__schema')) document.components.schemas[name] = {};
}
const types = await openapiTS(document, { defaultNonNullable: false, silent: true });
await writeFile(`${root}apps/console/src/api/generated.ts`, astToString(types));
