import {
  callTools,
  cut,
  gate,
  hang,
  MODEL,
  raw,
  say,
  sse,
  type Turn,
  usePenstock,
} from '@penstock/testing';
import { describe, expect, test } from 'vitest';

const penstock = usePenstock({ replicas: 2 });

const WAITING = `
import asyncio

async def wait(emit):
    try:
        await emit({"type": "status", "data": {}})
        tell("waiting")
        await asyncio.sleep(600)
    finally:
        tell("released")
`;
const witnessed = { witnessed: true };
const waitingIn = (className: string, method: string) => `${WAITING}
class ${className}:
    async def ${method}(self, __event_emitter__, body=None):
        await wait(__event_emitter__)
`;

/** Each makes a turn wait in one kind of plugin, and gives the request's fields. */
const places = [
  {
    record: 'filter.run:inlet',
    worker: 'filter-worker',
    prepare: () => penstock.installFilter(waitingIn('Filter', 'inlet'), witnessed).then(() => ({})),
  },
  {
    record: 'tool.run:work',
    worker: 'tool-runner',
    prepare: async () => {
      penstock.model.script(callTools({ name: 'work' }));
      return { tool_ids: [(await penstock.installTool(waitingIn('Tools', 'work'), witnessed)).id] };
    },
  },
  {
    record: 'pipe.run',
    worker: 'pipe-worker',
    prepare: async () => ({
      model: (await penstock.installPipe(waitingIn('Pipe', 'pipe'), witnessed)).id,
    }),
  },
] as const;

async function waitingTurn(fields: object) {
  const turn = penstock.admin.begin('Go', { include_events: true, ...fields });
  await expect.poll(() => penstock.witness.heard).toEqual(['waiting']);
  return turn;
}

async function hangingStream() {
  penstock.model.script(say('Half', hang));
  const turn = penstock.admin.begin('Go');
  await expect.poll(() => turn.text).toBe('Half');
  return turn;
}

async function stop(turn: Turn) {
  await expect.poll(() => turn.id).not.toBe('');
  await penstock.admin.on(1).post(`/api/v1/turns/${turn.id}/stop`);
}

describe.each([
  { ending: 'a stop sent to another replica', end: stop },
  { ending: 'a closed connection', end: async (turn: Turn) => turn.hangUp() },
])('$ending', ({ end }) => {
  test("ends the provider's request", async () => {
    const turn = await hangingStream();

    await end(turn);
    await turn.ended;

    expect(turn.finishReason).toBeUndefined();
    await expect.poll(() => penstock.model.requests[0]?.aborted).toBe(true);
    await expect.poll(() => penstock.lastTurn()).toEqual(['model.call cancelled']);
  });

  test.each(places)('cancels $record, and nothing follows it', async ({ record, prepare }) => {
    const turn = await waitingTurn(await prepare());
    const modelCalls = penstock.model.requests.length;

    await end(turn);
    await turn.ended;

    await expect.poll(() => penstock.witness.heard).toEqual(['waiting', 'released']);
    await expect.poll(() => penstock.lastTurn()).toContain(`${record} cancelled`);
    expect((await penstock.lastTurn()).join()).not.toContain('started');
    expect(penstock.model.requests).toHaveLength(modelCalls);
  });
});

test('a closed connection ends a turn that is not streamed', async () => {
  const turn = await waitingTurn({ ...(await places[1].prepare()), stream: false });
  turn.hangUp();
  await expect.poll(() => penstock.witness.heard).toContain('released');
  await expect.poll(() => penstock.lastTurn()).toContain('tool.run:work cancelled');
});

test("a stop of someone else's turn, or of one that is over, finds nothing", async () => {
  const stranger = await penstock.addUser();
  const end = gate();
  penstock.model.script(say('One', end, ' two'));
  const turn = penstock.admin.begin('Go');
  await expect.poll(() => turn.text).toBe('One');
  const stopAs = async (client: typeof stranger, id = turn.id) =>
    (await client.request('POST', `/api/v1/turns/${encodeURIComponent(id)}/stop`)).status;

  expect(await stopAs(stranger)).toBe(404);
  end.open();
  expect(await turn.ended).toBeUndefined();
  expect(turn.text).toBe('One two');
  for (const id of [turn.id, 'chatcmpl-unknown', 'a b.*.>']) {
    expect(await stopAs(penstock.admin, id)).toBe(404);
  }
});

test('a shutdown lets a running turn finish', async () => {
  const end = gate();
  penstock.model.script(say('One', end, ' two'));
  const turn = penstock.admin.begin('Go');
  await expect.poll(() => turn.text).toBe('One');

  const stopped = penstock.stop();
  await expect.poll(() => penstock.logs()).toContain('Stopping');
  end.open();
  await stopped;

  expect(await turn.ended).toBeUndefined();
  expect(turn.text).toBe('One two');
  await penstock.start();
  expect(await penstock.lastTurn()).toEqual(['model.call success']);
});

describe('a stream that is cut is never reported as complete', () => {
  const half = sse({ choices: [{ index: 0, delta: { content: 'Half' } }] });
  const replies = {
    'the connection drops': say('Half', cut),
    'the response just ends': raw(half),
    'the response ends inside an event': raw(half, 'data: {"choices": [{"del'),
    'an error takes its place': raw(half, sse({ error: { message: 'Overloaded' } }, '[DONE]')),
    'an event is not JSON': raw(half, sse('<html>', '[DONE]')),
  };

  test.each(Object.entries(replies))('when %s', async (_, reply) => {
    penstock.model.always(reply);
    const request = { model: MODEL, messages: [{ role: 'user', content: 'Go' }], stream: true };

    for (const stream of [false, true]) {
      const turn = penstock.admin.begin('Go', { stream });
      expect(await turn.ended).toMatchObject({ code: 'provider_error' });
      expect(turn.finishReason).toBeUndefined();
    }
    const { body } = await penstock.admin.request('POST', '/v1/chat/completions', request);
    expect(JSON.stringify(body)).not.toContain('[DONE]');
    expect(await penstock.lastTurn()).toEqual(['model.call failure']);
  });

  test('and the tool call that it began is not run', async () => {
    const tool = await penstock.installTool(waitingIn('Tools', 'work'), witnessed);
    const call = { index: 0, id: 'a', function: { name: 'work', arguments: '{}' } };
    penstock.model.script(say({ tool_calls: [call] }, cut));

    expect(await penstock.admin.begin('Go', { tool_ids: [tool.id] }).ended).toBeInstanceOf(Error);
    expect(await penstock.lastTurn()).toEqual(['model.call failure']);
  });

  test.each([
    ['raises', 'raise OSError("gone")', 'plugin_error'],
    ['spins', 'while True: pass', 'timeout'],
  ])('when a pipe %s half-way, and the pipe serves the next turn', async (_, statement, code) => {
    const source = `
class Pipe:
    async def pipe(self, body):
        yield "Half"
        if body["messages"][-1]["content"] == "Fail":
            ${statement}`;
    const pipe = await penstock.installPipe(source, { policy: { timeout_seconds: 1 } });

    const turn = penstock.admin.begin('Fail', { model: pipe.id });

    expect(await turn.ended).toMatchObject({ code });
    expect(turn.finishReason).toBeUndefined();
    expect(await penstock.admin.chat('Go', { model: pipe.id })).toMatchObject({ text: 'Half' });
  });
});

describe.runIf(penstock.topology === 'cluster')('in a cluster', () => {
  test.each(places)('a killed $worker ends the turn', async ({ record, worker, prepare }) => {
    const turn = await waitingTurn(await prepare());

    await penstock.kill(worker);

    expect(await turn.ended).toMatchObject({ code: 'worker_lost' });
    expect(await penstock.lastTurn()).toContain(`${record} failure`);
  });

  test.each([
    ['a frozen worker', async () => penstock.freeze('pipe-worker')],
    ['a lost broker', () => penstock.kill('nats')],
  ])('%s ends the turn, and turns work once it is back', async (_, disrupt) => {
    const turn = await hangingStream();

    await disrupt();

    expect(await turn.ended).toMatchObject({ code: 'worker_lost' });
    await penstock.start();
    await expect.poll(() => penstock.model.requests[0]?.aborted).toBe(true);
    expect(await penstock.admin.chat('Again')).toMatchObject({ text: 'Again' });
  });

  test("a killed replica's work is cancelled, and another closes its records", async () => {
    const turn = await waitingTurn(await places[1].prepare());
    await expect.poll(() => turn.id).not.toBe('');

    await penstock.kill('api');

    await expect.poll(() => penstock.witness.heard).toContain('released');
    const runs = () => penstock.admin.on(1).get(`/api/v1/audit?action=tool.run&turn_id=${turn.id}`);
    await expect.poll(runs, { timeout: 30_000 }).toMatchObject({ items: [{ outcome: 'failure' }] });
  });
});

test('a cut stream is still cut when a pipe relays it', async () => {
  const pipe = await penstock.installPipe(`
class Pipe:
    def pipe(self, body):
        yield 'data: {"id": "a", "choices": [{"delta": {"role": "assistant", "content": "half"}}]}'
`);
  const turn = penstock.admin.begin('Hi', { model: pipe.id });
  expect((await turn.ended).message).toContain('cut short');
});

test("a call that ignores its caller's leaving does not take other turns with it", async () => {
  await penstock.installFilter(
    `
class Filter:
    async def inlet(self, body):
        if body["messages"][-1]["content"] == "block":
            tell("blocking")
    def outlet(self, body):
        body["messages"][-1]["content"] += "!"
`,
    { witnessed: true },
  );
  const [midAnswer, blocking] = [gate(), penstock.witness.hold('blocking')];
  penstock.model.script(say('Hel', midAnswer, 'lo'));
  const bystander = penstock.admin.begin('Hi');
  await expect.poll(() => bystander.id).not.toBe('');

  const leaver = penstock.admin.begin('block');
  await expect.poll(() => penstock.witness.heard).toEqual(['blocking']);
  leaver.hangUp();
  // Past the grace for cancelling, and past the wait for a ping that would follow it.
  await new Promise((resolve) => setTimeout(resolve, 3500));
  blocking.open();
  midAnswer.open();
  expect(await bystander.ended).toBeUndefined();
  expect(bystander.text).toBe('Hello!');
});
