import { once } from 'node:events';

import { failure, HostProcess } from '@penstock/testing/host';
import { expect, test } from 'vitest';

const load = (code: string) =>
  HostProcess.load(`import { defineFilter, definePipe, z } from '@penstock/sdk';\n${code}`);
const saying = (text: string) => expect.stringContaining(text);

test.concurrent.each([
  ['interface A {\n  a: 1;\n}\nconst a: = 1;', { exception: 'SyntaxError', line: 5 }],
  ['let a;\nlet a;', { exception: 'SyntaxError', line: 3 }],
  ["import { absent } from 'zod';\nabsent();", { exception: 'SyntaxError', line: 2 }],
  [
    "\nimport 'absent/part';",
    { message: saying('\'absent\': name it in "requirements"'), line: 3 },
  ],
  ['enum A {\n  B,\n}\nawait null;\nnull.b;', { exception: 'TypeError', line: 6 }],
  ["throw 'text';", { message: 'text' }],
  ['export default {};', { message: saying('defineFilter, definePipe') }],
  ['export default defineFilter({ inelt() {} });', { message: saying('inelt') }],
  ['export default defineFilter({ valves: z.string() });', { message: saying('z.object') }],
])('%j is refused with its cause', async (code, cause) => {
  expect(await failure(load(code))).toMatchObject({ code: 'plugin_error', ...cause });
});

test.concurrent.each([
  [false, 'outlet: (body: unknown) => body'],
  [false, "async outlet(body, { user }) { console.log('seen', user.id); return body; }"],
  [true, 'outlet(body) { body.messages = []; return body; }'],
  [true, 'outlet(body) { console.log(body.messages.pop()); return body; }'],
  [true, 'outlet: (body, context, more = body.messages.pop()) => body'],
  [true, 'outlet: (body, { user }) => user'],
])('outletEdits is %s for %j', async (edits, outlet) => {
  const host = await load(`export default defineFilter({ ${outlet} });`);
  expect(host.description.outletEdits).toBe(edits);
});

test('a forgotten promise ends nothing, and the process ends with its worker', async () => {
  const host = await load(`
    import { object } from 'zod';
    setInterval(() => {}, 1000);
    export default definePipe({
      valves: object({}),
      pipe: () => (Promise.reject(new Error('expected by the test')), 'Still here'),
    });`);
  await host.turn().pipe({});
  expect(await host.turn().pipe({})).toEqual([{ text: 'Still here' }]);

  host.socket.end();
  expect(await once(host.child, 'exit')).toEqual([0, null]);
});
