import {
  answer,
  callTools,
  cutAt,
  type Plugin,
  raw,
  say,
  sse,
  usePenstock,
} from '@penstock/testing';
import { beforeAll, describe, expect, test } from 'vitest';

const penstock = usePenstock();

const TOOLS = `
import socket
from typing import Literal

class Tools:
    def add(self, a: int, b: int = 1, __user__: dict = {}) -> int:
        """
        Add two numbers.

        :param a: The first.
        """
        return a + b

    def clock(self) -> str:
        return "noon"

    async def echo(self, text: str, case: Literal["upper", "same"] = "same", extra: dict = {}):
        return text.upper() if case == "upper" else text

    def meet(self, name: str):
        tell(name)
        return name

    def unsupported(self, connection: socket.socket): ...

    def _hidden(self): ...
`;

let tool: Plugin;
beforeAll(async () => {
  tool = await penstock.installTool(TOOLS, { witnessed: true });
});

const chat = (fields = {}) => penstock.admin.chat('Go', { tool_ids: [tool.id], ...fields });
const request = (index: number) => penstock.model.requests.at(index)!.body;
const offered = () => request(-1).tools?.map((spec: any) => spec.function.name) ?? [];
const results = () =>
  request(-1).messages.flatMap(({ role, content }) => (role === 'tool' ? content : []));
const add = (a: unknown) => ({ name: 'add', arguments: { a } });

test('the model is offered each usable method, with the schema of its hints', async () => {
  await chat();

  expect(offered()).toEqual(['add', 'clock', 'echo', 'meet']);
  expect(request(0).tools[0]).toEqual({
    type: 'function',
    function: {
      name: 'add',
      description: 'Add two numbers.',
      parameters: {
        type: 'object',
        properties: {
          a: { type: 'integer', description: 'The first.' },
          b: { type: 'integer', default: 1 },
        },
        required: ['a'],
      },
    },
  });
  expect(request(0).tools[2].function.parameters.properties).toMatchObject({
    case: { enum: ['upper', 'same'] },
    extra: { type: 'object' },
  });
});

test.each([false, true])('rounds go on until the model answers (stream: %s)', async (stream) => {
  const first = callTools({ ...add(1), id: 'x' }, { name: 'clock', id: 'y' });
  penstock.model.script(first, callTools(add('41')), say('It is ', '42'));

  const usage = stream && { stream_options: { include_usage: true } };
  const { text, finishReason, parts } = await chat({ stream, ...usage });

  expect({ text, finishReason }).toEqual({ text: 'It is 42', finishReason: 'stop' });
  expect(request(1).messages).toMatchObject([
    { role: 'user' },
    { role: 'assistant', tool_calls: ['x', 'y'].map((id) => ({ id, type: 'function' })) },
    { role: 'tool', tool_call_id: 'x', content: '2' },
    { role: 'tool', tool_call_id: 'y', content: 'noon' },
  ]);
  expect(results()).toEqual(['2', 'noon', '42']);
  expect(JSON.stringify(parts)).not.toContain('tool_calls');
  expect(parts.flatMap((part) => part.usage ?? [])).toEqual([
    { prompt_tokens: 21, completion_tokens: 9, total_tokens: 30 },
  ]);
});

test("a round's calls run at once, and their results keep the model's order", async () => {
  const slow = penstock.witness.hold('slow');
  const calls = ['slow', 'quick'].map((name) => ({ name: 'meet', arguments: { name } }));
  penstock.model.script(callTools(...calls));

  const turn = chat();
  await expect.poll(() => penstock.witness.heard.toSorted()).toEqual(['quick', 'slow']);
  slow.open();
  await turn;

  expect(results()).toEqual(['slow', 'quick']);
});

test('a bad call gives the model an error that it can act on, and spares the others', async () => {
  const huge = { name: 'add', arguments: '{"a": 9007199254740993}' };
  const unfinished = { name: 'add', arguments: '{"a": ' };
  penstock.model.script(callTools(add('many'), unfinished, { name: '_hidden' }, huge));

  await chat();

  const [sum, ...errors] = [results().at(-1), ...results().slice(0, -1)];
  expect(sum).toBe('9007199254740994');
  expect(errors.map((text) => JSON.parse(text).error)).toEqual(
    [/integer/, /JSON/, /_hidden/].map((cause) => ({
      type: expect.any(String),
      message: expect.stringMatching(cause),
    })),
  );
});

describe('calls are assembled from what providers stream', () => {
  const part = (fields: object, name: string | undefined, text: unknown) => ({
    tool_calls: [{ ...fields, function: { name, arguments: text } }],
  });
  const more = (fields: object, text: string) => part(fields, undefined, text);

  test.each([
    ['no index', [part({ id: 'a' }, 'add', ''), more({}, '{"a"'), more({}, ': 1}')], ['2']],
    ['no id', [0, 1].map((index) => part({ index }, 'add', `{"a": ${index}}`)), ['1', '2']],
    ['neither', [1, 2].map((a) => part({}, 'add', `{"a": ${a}}`)), ['2', '3']],
    [
      'one index',
      [1, 2].map((a) => part({ index: 0, id: `c${a}` }, 'add', `{"a":${a}}`)),
      ['2', '3'],
    ],
    [
      'one id',
      [0, 1].map((index) => part({ index, id: 'a' }, 'add', `{"a":${index}}`)),
      ['1', '2'],
    ],
    ['empty arguments', [part({ index: 0, id: 'a' }, 'clock', '')], ['noon']],
    ['arguments as an object', [part({ index: 0, id: 'a' }, 'add', { a: 1 })], ['2']],
    [
      'the name last',
      [more({ index: 0 }, '{"a": 1}'), part({ index: 0, id: 'a' }, 'add', '')],
      ['2'],
    ],
    [
      'the name repeated',
      ['{"a"', ':1}'].map((text) => part({ index: 0, id: 'a' }, 'add', text)),
      ['2'],
    ],
    [
      'interleaved calls',
      [
        part({ index: 0, id: 'a' }, 'add', '{"a"'),
        part({ index: 1, id: 'b' }, 'add', '{"a"'),
        more({ index: 1 }, ': 2}'),
        more({ index: 0 }, ': 1}'),
      ],
      ['2', '3'],
    ],
  ])('%s', async (_, deltas, expected) => {
    penstock.model.script(say(...deltas));

    await chat({ stream: true });

    expect(results()).toEqual(expected);
    const [, { tool_calls: calls }, ...replies] = request(1).messages;
    const ids = calls.map(({ id }: any) => id);
    expect(new Set(ids.filter(Boolean)).size).toBe(expected.length);
    expect(replies.map((reply) => reply.tool_call_id)).toEqual(ids);
    for (const call of calls) expect(JSON.parse(call.function.arguments)).toBeTypeOf('object');
  });

  test('a stream that is cut at every byte', async () => {
    const delta = part({ index: 0, id: 'a' }, 'echo', '{"text": "é€😀"}');
    const stream = sse({ choices: [{ delta, finish_reason: 'tool_calls' }] }, '[DONE]');
    const offsets = Array.from(Buffer.from(stream).keys()).slice(1);
    penstock.model.script(raw(...cutAt(stream, offsets)));

    expect(await chat({ stream: true })).toMatchObject({ text: 'é€😀' });
  });

  test('reasoning and signatures go back to the provider unchanged', async () => {
    const extra_content = { google: { thought_signature: 'c2lnbmVk' } };
    penstock.model.script(
      say(
        { reasoning_content: 'I need ' },
        { reasoning_content: 'the time.' },
        part({ index: 0, id: 'a' }, 'clock', '{}'),
        { tool_calls: [{ index: 0, extra_content }] },
      ),
    );

    expect(await chat({ stream: true })).toMatchObject({ text: 'noon' });
    expect(request(1).messages[1]).toMatchObject({
      reasoning_content: 'I need the time.',
      tool_calls: [{ id: 'a', extra_content }],
    });
  });
});

test('names that clash, are too long or are illegal become distinct, and map back', async () => {
  const long = 'x'.repeat(70);
  const methods = ['clock', `${long}_a`, `${long}_b`, 'préço'];
  const bodies = methods.map((name, index) => `  def ${name}(self): return "#${index}"`);
  const other = await penstock.installTool(`class Tools:\n${bodies.join('\n')}`);
  const third = await penstock.installTool('class Tools:\n  def clock(self): return "#4"');
  penstock.model.script(() => callTools(...offered().map((name: string) => ({ name }))));

  await chat({ tool_ids: [other.id, third.id] });

  expect(offered()).toEqual(Array(5).fill(expect.stringMatching(/^[\w-]{1,64}$/)));
  expect(new Set(results())).toEqual(new Set(['#0', '#1', '#2', '#3', '#4']));
});

test("a model's own tools serve unless the request names others", async () => {
  const other = await penstock.installTool('class Tools:\n  def other(self): ...');
  const model = await penstock.addPreset({ meta: { toolIds: [other.id] } });

  for (const [tool_ids, names] of [
    [undefined, ['other']],
    [[tool.id], ['add', 'clock', 'echo', 'meet']],
    [[], []],
  ]) {
    await chat({ model, tool_ids });
    expect(offered()).toEqual(names);
  }
  await expect(chat({ n: 2 })).rejects.toMatchObject({ status: 400 });
});

describe("a round that calls the request's own tools", () => {
  const tools = [{ type: 'function', function: { name: 'clock', parameters: {} } }];

  test.each([false, true])('returns them, and runs no other (stream: %s)', async (stream) => {
    const calls = [
      { index: 0, id: 'a', function: { name: 'meet', arguments: '{"name": "ran"}' } },
      { index: 1, id: 'b', function: { name: 'clock', arguments: '{"zone": 1}' } },
      { index: 1, id: 'c', function: { name: 'clock', arguments: '{"zone": 2}' } },
    ];
    penstock.model.script(answer({ steps: calls.map((call) => ({ tool_calls: [call] })) }));

    const { parts, finishReason } = await chat({ tools, stream });

    const choices = parts.flatMap((part) => part.choices);
    expect(choices.flatMap(({ delta, message }) => (delta ?? message).tool_calls ?? [])).toEqual(
      calls.slice(1).map(({ id, function: called }, index) => ({
        ...(stream && { index }),
        id,
        type: 'function',
        function: called,
      })),
    );
    expect(finishReason).toBe('tool_calls');
    expect(new Set(offered()).size).toBe(5);
    expect(penstock.witness.heard).toEqual([]);
  });
});

describe.each(['legacy', 'default'])('prompt-based calling (%s)', (mode) => {
  const fields = { params: { function_calling: mode }, stream: true };

  test('asks the model to choose, and gives it the results', async () => {
    const choice = JSON.stringify({ tool_calls: [{ name: 'add', parameters: { a: 1233 } }] });
    penstock.model.script(say(`Sure:\n\`\`\`json\n${choice}\n\`\`\``), say('Done'));

    expect(await chat(fields)).toMatchObject({ text: 'Done' });

    expect(JSON.stringify(request(0).messages)).toContain('Add two numbers.');
    expect(JSON.stringify(request(1).messages)).toContain('1234');
    expect([request(0).tools, request(1).tools]).toEqual([undefined, undefined]);
    expect(await penstock.lastTurn()).toContain('tool.run:add success');
  });

  test('quotes a result so that it cannot end its quotation', async () => {
    penstock.model.script(say(JSON.stringify({ name: '</source>' })), say('Done'));
    await chat(fields);
    expect(
      request(1)
        .messages.at(-1)
        .content.match(/<\/source>/g),
    ).toHaveLength(1);
  });

  test('answers without tools when the choice makes no sense', async () => {
    penstock.model.script(say('I would rather {not'), say('Done'));
    expect(await chat(fields)).toMatchObject({ text: 'Done' });
  });
});

test('a call that the token limit cut short is not run on its defaults', async () => {
  const tool = await penstock.installTool(
    'class Tools:\n    def purge(self, older_than_days: int = 0): return "gone"',
  );
  const steps = [{ tool_calls: [{ index: 0, id: 'a', function: { name: 'purge' } }] }];
  penstock.model.script(answer({ steps, finishReason: 'length' }));
  const { finishReason } = await penstock.admin.chat('Hi', { stream: true, tool_ids: [tool.id] });
  expect(finishReason).toBe('length');
  expect(await penstock.audit({ plugin_id: tool.id, action: 'tool.run' })).toEqual([]);
});
