import { once } from 'node:events';

import { failure, HostProcess, python } from '@penstock/testing/host';
import { expect, test } from 'vitest';

test.each([
  ['\uFEFF\r\nclass Pipe:\r\n  def pipe(self)\r\n', { exception: 'SyntaxError', line: 3 }],
  ['class Pipe:\npass', { exception: 'IndentationError', line: 2 }],
  ['\nimport absent', { message: expect.stringContaining("No module named 'absent'"), line: 2 }],
  ['class Pipe:\n  def __init__(self):\n    1 / 0', { exception: 'ZeroDivisionError', line: 3 }],
  ['raise SystemExit(3)', { exception: 'SystemExit', line: 1 }],
  ['from threading import Event', { message: expect.stringContaining('Pipe or Filter') }],
  ['class Pipe:\n  class Valves: ...', { message: expect.stringContaining('BaseModel') }],
])('%j is refused with its cause', async (source, cause) => {
  expect(await failure(HostProcess.load(source))).toMatchObject({ code: 'plugin_error', ...cause });
});

test('the first of Pipe, Filter and Action decides the type', async () => {
  const host = await HostProcess.load('class Action: ...\nclass Filter: ...\nclass Pipe: ...');
  expect(host.description).toMatchObject({ type: 'pipe', manifold: false, valves: null });
});

test('the process ends with its worker, even while the plugin spins', async () => {
  const host = await HostProcess.load(python`
    class Tools:
        async def spin(self, __event_call__):
            await __event_call__({"type": "confirmation"})
            while True: pass
  `);
  const ask = () => void setImmediate(() => host.socket.end(() => host.socket.destroy()));
  const call = failure(host.turn({ ask }).tool('spin'));

  expect(await once(host.child, 'exit')).toEqual([0, null]);
  await call;
});
