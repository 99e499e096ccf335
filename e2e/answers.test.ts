import {
  callTools,
  answer,
  gate,
  httpError,
  MODEL,
  MODEL_KEY,
  raw,
  say,
  sse,
  USAGE,
  usePenstock,
} from '@penstock/testing';
import { describe, expect, test } from 'vitest';

const penstock = usePenstock();

const messages = [{ role: 'user' as const, content: 'Hi' }];
const PASSIVE_FILTER = `
class Filter:
    def inlet(self, body): return body
    def stream(self, event): return event
`;

describe.each([
  { filtered: false, stream: false },
  { filtered: false, stream: true },
  { filtered: true, stream: false },
  { filtered: true, stream: true },
])('what Penstock does not know passes through (%o)', ({ filtered, stream }) => {
  test('in both directions', async () => {
    if (filtered) await penstock.installFilter(PASSIVE_FILTER);
    const content = [
      { type: 'text', text: 'What is this? \0 😀' },
      { type: 'image_url', image_url: { url: 'data:image/png;base64,AA', detail: 'low' } },
    ];
    const history = [{ role: 'user', content, cache_control: { type: 'ephemeral' } }];
    const settings = { temperature: 0, top_k: 3, response_format: { type: 'json_object' } };
    const usage = { ...USAGE, completion_tokens_details: { reasoning_tokens: 2 } };
    const steps = [{ reasoning_content: 'Hm' }, 'A dot'];
    const extra = { system_fingerprint: 'fp_1', citations: ['a'] };
    penstock.model.script(answer({ steps, usage, extra, finishReason: 'length' }));
    const ours = { chat_id: 'local:1', features: {}, filter_ids: [], include_events: true };
    const streaming = stream && { stream, stream_options: { include_usage: true } };

    const reply = await penstock.admin.chat(history, { ...settings, ...ours, ...streaming });

    const { body, headers } = penstock.model.requests[0]!;
    const { stream: _, stream_options: __, ...sent } = body;
    expect(sent).toEqual({ model: MODEL, messages: history, ...settings });
    expect(headers.authorization).toBe(`Bearer ${MODEL_KEY}`);
    expect(reply).toMatchObject({ text: 'A dot', finishReason: 'length' });
    expect(reply.parts.flatMap((part) => part.usage ?? [])).toEqual([usage]);
    expect(reply.parts).toContainEqual(expect.objectContaining(extra));
    expect(JSON.stringify(reply.parts)).toContain('"reasoning_content":"Hm"');
  });
});

test.each([false, true])('text is sent as it arrives (filtered: %s)', async (filtered) => {
  if (filtered) await penstock.installFilter(PASSIVE_FILTER);
  const end = gate();
  penstock.model.script(say('One', end, ' two'));

  const turn = penstock.admin.begin('Hi');
  await expect.poll(() => turn.text).toBe('One');
  end.open();

  expect(await turn.ended).toBeUndefined();
  const envelope = { id: turn.id, object: 'chat.completion.chunk', model: MODEL };
  for (const part of turn.parts) expect(part).toMatchObject(envelope);
  expect(turn.parts.filter(({ choices }) => choices[0]?.finish_reason)).toHaveLength(1);
});

test("the client's own stream helper accepts a provider's and a pipe's answer", async () => {
  const pipe = await penstock.installPipe('class Pipe:\n  def pipe(self, body): return "Hi"');
  const { completions } = penstock.admin.openai.chat;

  for (const model of [MODEL, pipe.id]) {
    expect(await completions.stream({ model, messages }).finalChatCompletion()).toMatchObject({
      model,
      choices: [{ message: { role: 'assistant', content: 'Hi' }, finish_reason: 'stop' }],
    });
  }
});

test('a stream with CRLF, a BOM, comments and blank lines reads like a clean one', async () => {
  const chunk = (content: string) => ({ choices: [{ index: 0, delta: { content } }] });
  const stream = `\uFEFF${sse(chunk('One'))}: ping\n\n\n\n${sse(chunk(' two'), '[DONE]')}`;
  penstock.model.script(raw(stream.replaceAll('\n', '\r\n').replaceAll('data: ', 'data:')));

  expect(await penstock.admin.chat('Hi', { stream: true })).toMatchObject({ text: 'One two' });
});

test('several choices are kept apart', async () => {
  const choice = (index: number, content: string, finish_reason?: string) => ({
    choices: [{ index, delta: { content }, finish_reason }],
  });
  const chunks = [choice(0, 'a'), choice(1, 'x'), choice(1, 'y', 'stop'), choice(0, 'b', 'length')];
  penstock.model.script(raw(sse(...chunks, '[DONE]')));

  const { parts } = await penstock.admin.chat('Hi', { n: 2 });

  expect(parts[0].choices).toMatchObject([
    { index: 0, message: { content: 'ab' }, finish_reason: 'length' },
    { index: 1, message: { content: 'xy' }, finish_reason: 'stop' },
  ]);
});

test("a preset's prompt and parameters reach its base model, under the preset's name", async () => {
  const model = await penstock.addPreset({ params: { system: 'Be brief.', temperature: 0.2 } });

  const { parts } = await penstock.admin.chat('Hi', { model });

  expect(parts[0]).toMatchObject({ object: 'chat.completion', model });
  expect(penstock.model.requests[0]?.body).toMatchObject({
    model: MODEL,
    temperature: 0.2,
    messages: [{ role: 'system', content: 'Be brief.' }, ...messages],
  });
});

test.each([false, true])("a provider's refusal reaches the caller (stream: %s)", async (stream) => {
  const error = { message: 'Slow down', code: 'rate_limit_exceeded' };
  penstock.model.script(httpError(429, { error }, { 'retry-after': '7' }), httpError(401));

  const limited = await penstock.admin.begin('Hi', { stream }).ended;
  const badKey = await penstock.admin.begin('Hi', { stream }).ended;

  expect(limited).toMatchObject({ status: 429, code: error.code });
  expect(limited.message).toContain(error.message);
  expect(limited.headers.get('retry-after')).toBe('7');
  // A 401 would tell the caller that their own key is wrong.
  expect(badKey.status).toBe(502);
});

test.each([
  [{ messages }, 'model'],
  [{ model: MODEL, messages: [] }, 'messages'],
  [{ model: MODEL, messages: [{ role: 'user', content: 1 }] }, 'content'],
  [{ model: MODEL, messages, tool_ids: 'one' }, 'tool_ids'],
  ['{"model": ', 'JSON'],
])('a malformed request is refused with its cause (%#)', async (request, cause) => {
  const { status, body } = await penstock.admin.request('POST', '/v1/chat/completions', request);

  const message = expect.stringContaining(cause);
  expect({ status, body }).toMatchObject({ status: 400, body: { error: { message } } });
  expect(body.detail).toEqual(message);
});

describe('a pipe', () => {
  test('answers in any of its forms, streamed or not', async () => {
    const pipe = await penstock.installPipe(`
import json
from starlette.responses import StreamingResponse

def chunk(text): return {"choices": [{"delta": {"content": text}}]}
def line(text): return f"data: {json.dumps(chunk(text))}\\n\\n"
async def later():
    yield "H"
    yield "i"

FORMS = {
    "text": lambda: "Hi",
    "completion": lambda: {"choices": [{"message": {"role": "assistant", "content": "Hi"}}]},
    "iterator": lambda: iter(["H", "", b"i"]),
    "async": later,
    "chunks": lambda: map(chunk, "Hi"),
    "lines": lambda: iter([line("H"), line("i"), "data: [DONE]"]),
    "response": lambda: StreamingResponse(iter(line("Hi")), media_type="text/event-stream"),
}

class Pipe:
    pipes = [{"id": form, "name": form} for form in FORMS]

    def pipe(self, body):
        return FORMS[body["model"].split(".")[1]]()`);
    const { data } = await penstock.admin.openai.models.list();
    const models = data.map(({ id }) => id).filter((id) => id.startsWith(pipe.id));
    expect(models).toHaveLength(7);

    for (const fields of models.flatMap((model) => [{ model }, { model, stream: true }])) {
      const reply = await penstock.admin.chat('Go', fields);
      expect(reply, JSON.stringify(fields)).toMatchObject({ text: 'Hi', finishReason: 'stop' });
    }
  });

  test('sends events in order with its text, to callers who ask for them', async () => {
    const pipe = await penstock.installPipe(`
class Pipe:
    async def pipe(self, body, __event_emitter__):
        yield "One"
        await __event_emitter__({"type": "status", "data": {"description": "Counting"}})
        yield " two"`);
    const sequence = async (include_events: boolean) => {
      const fields = { model: pipe.id, stream: true, include_events };
      const { parts } = await penstock.admin.chat('Go', fields);
      return parts.flatMap(({ event, choices }) => event?.type || choices[0].delta.content || []);
    };

    expect(await sequence(true)).toEqual(['One', 'status', ' two']);
    expect(await sequence(false)).toEqual(['One', ' two']);
  });
});

test("all of a filter's message events join the answer, however fast they come", async () => {
  await penstock.installFilter(`
class Filter:
    async def inlet(self, body, __event_emitter__):
        for word in ("one ", "two ", "three "):
            await __event_emitter__({"type": "message", "data": {"content": word}})
    def stream(self, event):
        return event
`);
  expect((await penstock.admin.chat('four', { stream: true })).text).toBe('one two three four');
});

test('`params` are checked like the fields that they become', async () => {
  const error = await penstock.admin.begin('Hi', { params: { tools: [null] } }).ended;
  expect(error).toMatchObject({ status: 400, message: expect.stringContaining('tools') });
});

const MEGABYTE = 1024 * 1024;
/** Three megabytes, with characters of every width for a fragment's edge to fall inside. */
const LARGE = 'aé€😀'.repeat(300_000);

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
    const tool = await penstock.installTool(
      'class Tools:\n    def repeat(self, text: str): return text',
    );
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
