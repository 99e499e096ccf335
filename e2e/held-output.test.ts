import { callTools, cut, gate, hang, MODEL, raw, say, sse, usePenstock } from '@penstock/testing';
import { describe, expect, test } from 'vitest';

const penstock = usePenstock();

const outlet = (statement: string) => `
class Filter:
    def outlet(self, body):
        answer = body["messages"][-1]
        ${statement}
        return body
`;
const MASK = 'answer["content"] = answer["content"].replace("secret", "***")';
const SIGN = 'answer["content"] += " (signed)"';

/** Emits a status after a message, so a caller who has the status would have the message too. */
const TALKATIVE_TOOL = `
class Tools:
    async def look_up(self, term: str, __event_emitter__):
        await __event_emitter__({"type": "message", "data": {"content": "A secret note. "}})
        await __event_emitter__({"type": "citation", "data": {"source": {"name": "Handbook"}}})
        await __event_emitter__({"type": "status", "data": {"description": "Looking"}})
        return "a secret result"
`;
const lookUp = () => callTools({ name: 'look_up', arguments: { term: 'a secret term' } });

describe.each([false, true])('an outlet (stream: %s)', (stream) => {
  test('runs once, and the caller gets only its result', async () => {
    await penstock.installFilter(outlet(`tell("outlet"); ${MASK}`), { witnessed: true });
    const logprobs = { content: [{ token: 'secret', logprob: 0 }] };
    const deltas = [
      { reasoning_content: 'A secret thought' },
      { reasoning: 'A secret thought', reasoning_details: [{ text: 'secret' }] },
      { content: 'The sec' },
      { content: 'ret is out', audio: { transcript: 'The secret is out' } },
    ];
    const chunks = deltas.map((delta) => ({ choices: [{ index: 0, delta, logprobs }] }));
    const end = { choices: [{ index: 0, delta: {}, finish_reason: 'length' }] };
    penstock.model.script(raw(sse(...chunks, end, '[DONE]')));

    const answer = await penstock.admin.chat('Hi', { stream, include_events: true });

    expect(answer).toMatchObject({ text: 'The *** is out', finishReason: 'length' });
    expect(JSON.stringify(answer.parts)).not.toContain('secret');
    expect(penstock.witness.heard).toEqual(['outlet']);
  });

  test("reads every round's text and message events, and the rest is withheld", async () => {
    await penstock.installFilter(outlet(MASK));
    const tool = await penstock.installTool(TALKATIVE_TOOL);
    const call = { name: 'look_up', arguments: '{"term": "a secret term"}' };
    penstock.model.script(
      say('First secret. ', { tool_calls: [{ index: 0, id: 'a', function: call }] }),
      say('Last secret.'),
    );

    const fields = { stream, include_events: true, tool_ids: [tool.id] };
    const { text, parts } = await penstock.admin.chat('Hi', fields);

    expect(text).toMatch(/^First \*\*\*\.\s+A \*\*\* note\.\s+Last \*\*\*\.$/);
    expect(JSON.stringify(parts)).not.toContain('secret');
  });

  test("reads a pipe's answer", async () => {
    await penstock.installFilter(outlet(MASK));
    const pipe = await penstock.installPipe(`
class Pipe:
    async def pipe(self, body, __event_emitter__):
        await __event_emitter__({"type": "replace", "data": {"content": "secret 1, "}})
        await __event_emitter__({"type": "chat:message:delta", "data": {"content": "secret 2, "}})
        yield "secret 3"`);

    const fields = { model: pipe.id, stream, include_events: true };
    const { text, parts } = await penstock.admin.chat('Hi', fields);

    expect(text).toBe('*** 1, *** 2, *** 3');
    expect(JSON.stringify(parts)).not.toContain('secret');
  });

  test('that raises lets nothing out, and is named with its line', async () => {
    const filter = await penstock.installFilter(outlet('raise KeyError(answer["content"])'));
    const turn = penstock.admin.begin('a secret', { stream });

    const { message, error } = await turn.ended;

    expect(message).toContain(filter.id);
    expect(message).toContain('KeyError');
    expect(message).toContain('line 5');
    expect(JSON.stringify([error, turn.parts])).not.toContain('secret');
  });

  test('that runs after the answer can append to it', async () => {
    await penstock.installFilter(outlet(SIGN), { policy: { outlet: 'after' } });
    const answer = await penstock.admin.chat('Hi', { stream });
    expect(answer).toMatchObject({ text: 'Hi (signed)', finishReason: 'stop' });
  });
});

describe('while text is held', () => {
  async function turnWaitingAt(step: typeof hang) {
    await penstock.installFilter(outlet(MASK));
    const tool = await penstock.installTool(TALKATIVE_TOOL);
    penstock.model.script(lookUp(), say('Harmless, or secret', step));
    const turn = penstock.admin.begin('Hi', { include_events: true, tool_ids: [tool.id] });
    await expect.poll(() => turn.events.map(({ type }) => type)).toContain('status');
    await expect.poll(() => penstock.model.requests).toHaveLength(2);
    return turn;
  }

  test('statuses and citations flow', async () => {
    const end = gate();
    const turn = await turnWaitingAt(end);

    expect(turn.events).toContainEqual({
      type: 'citation',
      data: { source: { name: 'Handbook' } },
    });
    expect(turn.text).toBe('');
    end.open();
    expect(await turn.ended).toBeUndefined();
    expect(turn.text).toContain('Harmless, or ***');
  });

  test('keep-alives flow', async () => {
    await penstock.installFilter(outlet(MASK));
    penstock.model.script(say('A secret', hang));
    const messages = [{ role: 'user' as const, content: 'Hi' }];
    const { completions } = penstock.admin.openai.chat;
    const response = await completions
      .create({ model: MODEL, messages, stream: true })
      .asResponse();

    let received = '';
    for await (const text of response.body!.pipeThrough(new TextDecoderStream())) {
      received += text;
      if (/^:/m.test(received)) break;
    }

    expect(received).toMatch(/^:/m);
    expect(received).not.toContain('secret');
  });

  test('a stop discards it', async () => {
    const turn = await turnWaitingAt(hang);

    await penstock.admin.post(`/api/v1/turns/${turn.id}/stop`);
    await turn.ended;

    expect(JSON.stringify(turn.parts)).not.toMatch(/Harmless|note|secret/);
    expect(await penstock.lastTurn()).toContain('filter.run:outlet cancelled');
  });

  test("a provider's failure discards it", async () => {
    const turn = await turnWaitingAt(cut);

    expect(await turn.ended).toMatchObject({ code: 'provider_error' });
    expect(JSON.stringify(turn.parts)).not.toMatch(/Harmless|note|secret/);
  });
});

test.each([
  ['only returns its argument', 'class Filter:\n  def outlet(self, body): return body', {}],
  ['has the policy "after"', outlet(MASK), { outlet: 'after' }],
] as const)('an outlet that %s holds nothing', async (_, source, policy) => {
  await penstock.installFilter(source, { policy });
  const end = gate();
  penstock.model.script(say('A secret', end));

  const turn = penstock.admin.begin('Hi');
  await expect.poll(() => turn.text).toBe('A secret');
  end.open();

  expect(await turn.ended).toBeUndefined();
  expect(turn.text).toBe('A secret');
  expect(await penstock.lastTurn()).toEqual(['filter.run:outlet success', 'model.call success']);
});

test('an answer that is not streamed carries the edits of an "after" outlet', async () => {
  await penstock.installFilter(outlet(MASK), { policy: { outlet: 'after' } });
  expect(await penstock.admin.chat('A secret')).toMatchObject({ text: 'A ***' });
});

test('an outlet cannot be dodged by asking for several answers', async () => {
  await penstock.installFilter(outlet(MASK));
  const n = 2;

  for (const fields of [{ n }, { params: { n } }, { params: { custom_params: { n: '2' } } }]) {
    await expect(penstock.admin.chat('A secret', fields)).rejects.toMatchObject({ status: 400 });
  }
  expect(penstock.model.requests).toEqual([]);

  const choices = [0, 1].map((index) => ({ index, delta: { content: 'A secret' } }));
  penstock.model.script(raw(sse({ choices }, '[DONE]')));
  const { parts } = await penstock.admin.chat('Two, please');
  expect(parts[0].choices).toMatchObject([{ message: { content: 'A ***' } }]);
});

describe('a filter that raises on every chunk', () => {
  const BROKEN = `${outlet('raise KeyError(answer["content"])')}
    def stream(self, event):
        raise ValueError(str(event))
`;

  test('lets none out, and is named with its line', async () => {
    const filter = await penstock.installFilter(BROKEN, { policy: { outlet: 'after' } });
    const turn = penstock.admin.begin('a secret');

    const { message, error } = await turn.ended;

    expect(message).toContain(filter.id);
    expect(message).toContain('ValueError');
    expect(message).toContain('line 9');
    expect(JSON.stringify([error, turn.parts])).not.toContain('secret');
  });

  test('can be skipped: it is recorded once for each hook, and later filters run', async () => {
    await penstock.installFilter(BROKEN, { policy: { on_error: 'skip' } });
    await penstock.installFilter(outlet(SIGN));
    penstock.model.script(say(...Array(200).fill('x')));

    const { text } = await penstock.admin.chat('Hi', { stream: true });

    expect(text).toBe(`${'x'.repeat(200)} (signed)`);
    expect(await penstock.lastTurn()).toEqual([
      'filter.run:outlet failure',
      'filter.run:outlet success',
      'filter.run:stream failure',
      'model.call success',
    ]);
  });
});

test.each([false, true])('a stream hook can flush what it held (stream: %s)', async (stream) => {
  await penstock.installFilter(`
class Filter:
    held = ""

    def stream(self, event):
        for choice in event["choices"]:
            self.held += choice["delta"].get("content") or ""
            if not choice.get("finish_reason"):
                return None
            choice["delta"]["content"], self.held = self.held.replace("secret", "***"), ""
        return event`);
  const pipe = await penstock.installPipe(`
class Pipe:
    def pipe(self, body):
        yield from ("A sec", "ret")`);
  const chunks = ['A sec', 'ret'].map((content) => ({ choices: [{ delta: { content } }] }));
  // This provider never sends a finish reason of its own.
  penstock.model.script(raw(sse(...chunks, '[DONE]')));

  for (const fields of [{ stream }, { stream, model: pipe.id }]) {
    expect(await penstock.admin.chat('Hi', fields)).toMatchObject({ text: 'A ***' });
  }
});

test("a request hook's error cannot quote held text", async () => {
  const tool = await penstock.installTool('class Tools:\n    def clock(self): return "noon"');
  await penstock.installFilter(`
class Filter:
    def request(self, body):
        [int(m["content"]) for m in body["messages"] if m["role"] == "assistant"]
    def outlet(self, body):
        body["messages"][-1]["content"] = "nothing"
`);
  const call = { index: 0, id: 'a', function: { name: 'clock', arguments: '{}' } };
  penstock.model.script(say('classified', { tool_calls: [call] }));
  const error = await penstock.admin.begin('Hi', { tool_ids: [tool.id] }).ended;
  expect(error.message).toContain('failed in `request` at line 4, with ValueError');
  expect(error.message).not.toContain('classified');
});
