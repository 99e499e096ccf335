import { Fault } from '@penstock/protocol';
import { expect, test } from 'vitest';

import { BuiltInSource } from './built-in-source.ts';
import { tool } from './built-in-tool.ts';

/** Calls a tool that goes on until it is told to stop. */
function callEndless(seconds: number, ended: AbortSignal, depth = 0) {
  const endless = tool(
    'wait',
    '',
    {},
    (_, { signal }) =>
      new Promise((_resolve, reject) =>
        signal.addEventListener('abort', () => reject(signal.reason)),
      ),
  );
  const source = new BuiltInSource(
    'notes',
    [endless],
    { timeout_seconds: seconds } as never,
    {} as never,
    () => true,
  );
  return source.call({ name: 'wait', arguments: '' }, {
    depth,
    sessions: { ended, scope: { callers: [] } },
  } as never);
}

test('a call ends at its deadline, or with its turn', async () => {
  const turn = new AbortController();
  await expect(callEndless(0.001, turn.signal)).rejects.toMatchObject({ code: 'timeout' });

  const call = callEndless(3600, turn.signal);
  turn.abort(new Fault('cancelled', 'Stopped.'));
  await expect(call).rejects.toMatchObject({ code: 'cancelled' });
});

test("a chain cannot reach the user's data", async () => {
  await expect(callEndless(1, new AbortController().signal, 1)).rejects.toMatchObject({
    code: 'forbidden',
  });
});
