import { failure, HostProcess, python } from '@penstock/testing/host';
import { expect, test } from 'vitest';

const host = await HostProcess.load(python`
  import asyncio, sys

  STARTED = {"type": "status"}
  cleaned_up = set()

  class Tools:
      def spin(self, key: str, __event_emitter__):
          try:
              asyncio.run(__event_emitter__(STARTED))
              while True: pass
          finally:
              cleaned_up.add(key)

      def is_clean(self, key: str):
          return key in cleaned_up

      def leave(self):
          sys.exit(1)
`);

test('synchronous hooks that block stall no other turn', async () => {
  const filter = await HostProcess.load(python`
    import threading
    released = threading.Event()

    class Filter:
        def stream(self, event):
            if event["action"] == "block":
                released.wait()
            if event["action"] == "release":
                released.set()
            return event
  `);
  const send = (action: string) => filter.turn().session.call('stream', [{ action }]);

  // In one write, so that the quick calls share a batch with those that block.
  filter.socket.cork();
  const before = send('pass');
  const blocked = Array.from({ length: 40 }, () => send('block'));
  const after = send('pass');
  filter.socket.uncork();

  expect(await Promise.all([before, after])).toHaveLength(2);
  await send('release');
  expect(await Promise.all(blocked)).toEqual(
    blocked.map(() => ({ chunks: [{ action: 'block' }] })),
  );
});

test('a cancelled thread is answered once it has stopped', async () => {
  const name = 'spin';
  const stop = new AbortController();
  const turn = host.turn();
  const call = failure(turn.tool(name, { key: name }, stop.signal));
  await expect.poll(() => turn.events).toHaveLength(1);
  stop.abort();

  expect(await call).toMatchObject({ code: 'cancelled' });
  expect(await turn.tool('is_clean', { key: name })).toBe('True');
});

test('closing a turn stops its thread', async () => {
  const turn = host.turn();
  const call = failure(turn.tool('spin', { key: 'closed' }));
  await expect.poll(() => turn.events).toHaveLength(1);
  turn.session.close();
  await call;

  await expect.poll(() => host.turn().tool('is_clean', { key: 'closed' })).toBe('True');
});

test('cancelling a pipe closes its generator in its thread', async () => {
  const pipe = await HostProcess.load(python`
    class Pipe:
        def pipe(self, body, __metadata__):
            try:
                while True: yield "more"
            finally:
                __metadata__["closed"] = True
  `);
  const stop = new AbortController();
  const turn = pipe.turn();
  const options = { signal: stop.signal, onItem: () => stop.abort() };
  const call = turn.session.call('pipe', { body: {}, task: null, tools: {} }, options);

  expect(await failure(call)).toMatchObject({ code: 'cancelled' });
  expect(turn.patches).toEqual([{ set: { closed: true }, unset: [] }]);
});

test('sys.exit fails its own call and no other', async () => {
  expect(await failure(host.turn().tool('leave'))).toMatchObject({ exception: 'SystemExit' });
  expect(await host.turn().tool('is_clean', { key: 'unused' })).toBe('False');
});

test('a call for which no thread can be started waits for one that is running', async () => {
  const tools = await HostProcess.load(python`
    import asyncio, threading
    released = threading.Event()

    class Tools:
        def hold(self, __event_emitter__):
            threading.stack_size(2**60)
            asyncio.run(__event_emitter__({"type": "status"}))
            return released.wait()

        def follow(self):
            return "ran"

        async def release(self):
            for _ in range(10):
                await asyncio.sleep(0)
            released.set()
  `);
  const turn = tools.turn();
  const held = turn.tool('hold');
  await expect.poll(() => turn.events).toHaveLength(1);
  const waiting = turn.tool('follow');
  await turn.tool('release');

  expect(await Promise.all([held, waiting])).toEqual(['True', 'ran']);
});
