import { callTools, hang, pause, say, usePenstock } from '@penstock/testing';
import { describe, expect, test } from 'vitest';

const penstock = usePenstock({
  settings: {
    PENSTOCK_MAX_REQUEST_MB: '10',
    PENSTOCK_MAX_OUTPUT_MB: '4',
    PENSTOCK_MAX_TOOL_ROUNDS: '3',
    PENSTOCK_PROVIDER_TIMEOUT_SECONDS: '3',
    PENSTOCK_TURN_TIMEOUT_SECONDS: '10',
  },
});

const MEGABYTE = 1024 * 1024;
/** Three megabytes, with characters of every width for a fragment's edge to fall inside. */
const LARGE = 'aé€😀'.repeat(300_000);

const REPEATING = `
class Tools:
    def repeat(self, text: str, times: int = 1):
        return text * times
`;

/** Compared by hand, because a failed matcher would print both texts. */
function expectLarge(text: string) {
  expect(text.length).toBe(LARGE.length);
  expect(text === LARGE).toBe(true);
}

describe("more than the broker's megabyte", () => {
  test.each([false, true])('passes every hook and a tool (stream: %s)', async (stream) => {
    await penstock.installFilter(`
class Filter:
    def inlet(self, body): return body
    def request(self, body): return body
    def stream(self, event): return event
    def outlet(self, body): return dict(body)`);
    const tool = await penstock.installTool(REPEATING);
    penstock.model.script(({ body }) =>
      callTools({ name: 'repeat', arguments: { text: body.messages[0].content } }),
    );

    expectLarge((await penstock.admin.chat(LARGE, { stream, tool_ids: [tool.id] })).text);
  });

  test("passes a pipe, as its answer, as an event and as the pipe's own source", async () => {
    const pipe = await penstock.installPipe(`# ${'x'.repeat(1.5 * MEGABYTE)}
class Pipe:
    async def pipe(self, body, __event_emitter__):
        text = body["messages"][0]["content"]
        await __event_emitter__({"type": "embeds", "data": {"embeds": [text]}})
        return text`);

    const fields = { model: pipe.id, stream: true, include_events: true };
    const { text, events } = await penstock.admin.chat(LARGE, fields);

    expectLarge(text);
    expectLarge(events[0]?.data.embeds[0]);
  });
});

describe('input past a limit is refused by name', () => {
  test('a request that is too large or too deep', async () => {
    const deep = JSON.parse('['.repeat(101) + ']'.repeat(101));

    await expect(penstock.admin.chat('x'.repeat(10 * MEGABYTE))).rejects.toThrow(
      /413.*PENSTOCK_MAX_REQUEST_MB/,
    );
    await expect(penstock.admin.chat('Hi', { deep })).rejects.toThrow('PENSTOCK_MAX_JSON_DEPTH');
    expect(penstock.model.requests).toEqual([]);
  });

  test("a tool's result, which the model is told of", async () => {
    const tool = await penstock.installTool(REPEATING);
    const repeat = (times: number) => ({ name: 'repeat', arguments: { text: 'x', times } });
    penstock.model.script(callTools(repeat(5 * MEGABYTE)), callTools(repeat(2)));

    const { text } = await penstock.admin.chat('Go', { tool_ids: [tool.id] });

    const { error } = JSON.parse(penstock.model.requests[1]?.body.messages.at(-1).content);
    expect(error.message).toContain('PENSTOCK_MAX_OUTPUT_MB');
    expect(text).toBe('xx');
  });

  test.each([false, true])("a provider's or a pipe's event (stream: %s)", async (stream) => {
    const source = `class Pipe:\n  def pipe(self, body): yield "x" * ${5 * MEGABYTE}`;
    const pipe = await penstock.installPipe(source);
    penstock.model.script(say('x'.repeat(5 * MEGABYTE)));

    for (const fields of [{ stream }, { stream, model: pipe.id }]) {
      const error = await penstock.admin.begin('Go', fields).ended;
      expect(error?.message).toContain('PENSTOCK_MAX_OUTPUT_MB');
    }
  });

  test('a model that never stops calling tools', async () => {
    const tool = await penstock.installTool(REPEATING);
    penstock.model.always(() => callTools({ name: 'repeat', arguments: { text: 'x' } }));

    const turn = penstock.admin.chat('Go', { tool_ids: [tool.id] });

    await expect(turn).rejects.toThrow('PENSTOCK_MAX_TOOL_ROUNDS');
    expect(await penstock.audit({ plugin_id: tool.id, action: 'tool.run' })).toHaveLength(3);
  });
});

test("calls beyond a plugin's concurrency queue, and beyond the queue are refused", async () => {
  const source = 'class Pipe:\n  def pipe(self, body): tell("busy"); return "Done"';
  const pipe = await penstock.installPipe(source, { witnessed: true, policy: { concurrency: 1 } });
  const busy = penstock.witness.hold('busy');
  const begin = () => penstock.admin.begin('Go', { model: pipe.id });
  const turns = [begin()];
  await busy.reached;

  turns.push(...Array.from({ length: 64 + 1 }, begin));
  const refusal = await Promise.race(turns.map(({ ended }) => ended));
  busy.open();
  await Promise.all(turns.map(({ ended }) => ended));

  expect(refusal).toMatchObject({ status: 429, message: expect.stringContaining('concurrency') });
  expect(turns.filter(({ text }) => text === 'Done')).toHaveLength(1 + 64);
});

test('a silent provider and an endless answer each meet their deadline', async () => {
  const endless = Array.from({ length: 600 }, () => ['.', pause(100)]).flat();
  penstock.model.always(({ body }) =>
    body.messages[0].content === 'Silence' ? say('Half', hang) : say(...endless),
  );

  const turns = ['Silence', 'Talk'].map((prompt) => penstock.admin.begin(prompt));

  expect(await Promise.all(turns.map(({ ended }) => ended))).toMatchObject([
    { code: 'timeout', message: expect.stringContaining('PENSTOCK_PROVIDER_TIMEOUT_SECONDS') },
    { code: 'timeout', message: expect.stringContaining('PENSTOCK_TURN_TIMEOUT_SECONDS') },
  ]);
  await expect.poll(() => penstock.model.requests.every(({ aborted }) => aborted)).toBe(true);
  for (const { id } of turns) {
    expect(await penstock.audit({ turn_id: id })).toMatchObject([{ outcome: 'failure' }]);
  }
});
