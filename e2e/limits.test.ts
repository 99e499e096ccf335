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

const REPEATING = `
class Tools:
    def repeat(self, text: str, times: int = 1):
        return text * times
`;

describe('input past a limit is refused by name', () => {
  test('a request that is too large or too deep', async () => {
    const deep = JSON.parse('['.repeat(101) + ']'.repeat(101));

    await expect(penstock.admin.chat('x'.repeat(10 * MEGABYTE))).rejects.toThrow(
      /413.*PENSTOCK_MAX_REQUEST_MB/,
    );
    await expect(penstock.admin.chat('Hi', { deep })).rejects.toThrow('PENSTOCK_MAX_JSON_DEPTH');
    expect(penstock.model.requests).toEqual([]);
  });

  test('more files than one query can name', async () => {
    const files = Array.from({ length: 33_000 }, (_, at) => ({ type: 'file', id: `file-${at}` }));
    const user_message = { id: 'question', role: 'user', content: 'Hi', files };
    const saved = { chat_id: await penstock.admin.newChat(), id: 'answer', user_message };

    await expect(penstock.admin.chat('Hi', saved)).rejects.toThrow(/413.*at most 32,000/);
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
