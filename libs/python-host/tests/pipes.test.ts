import { expect, test } from 'vitest';

import { failure, HostProcess, python } from './host-process.fixture.ts';

const host = await HostProcess.load(python`
  from fastapi.responses import JSONResponse, PlainTextResponse, StreamingResponse
  from pydantic import BaseModel

  class Reply(BaseModel):
      id: int = 1

  async def later(*items):
      for item in items:
          yield item

  async def coroutine(value):
      return value

  async def reporting(emit):
      yield "a"
      await emit({"type": "status"})
      yield "b"

  def failing():
      yield "a"
      raise RuntimeError("cut short")

  class Pipe:
      def pipe(self, body, __event_emitter__, __tools__, __task__, __task_body__):
          return eval(body["give"])
`);

const FRAME = 'data: {}\n\n';

test.each([
  ['"data: still text"', [{ text: 'data: still text' }]],
  ['coroutine("awaited")', [{ text: 'awaited' }]],
  ['None', []],
  ['{"choices": []}', [{ json: { choices: [] } }]],
  ['Reply()', [{ json: { id: 1 } }]],
  ['(x for x in ["a", {"b": 1}, None, 2])', [{ line: 'a' }, { json: { b: 1 } }, { line: '2' }]],
  ['iter(["a", "b"])', [{ line: 'a' }, { line: 'b' }]],
  ['later("a", Reply())', [{ line: 'a' }, { json: { id: 1 } }]],
  [String.raw`later(b"a\xc3", b"\xa9")`, [{ line: 'a' }, { line: 'é' }]],
  ['reporting(__event_emitter__)', [{ line: 'a' }, { event: { type: 'status' } }, { line: 'b' }]],
  [
    'StreamingResponse(iter([b"da", b"ta"]), media_type="text/event-stream")',
    [{ sse: 'da' }, { sse: 'ta' }],
  ],
  [`StreamingResponse(later(${JSON.stringify(FRAME)}))`, [{ sse: FRAME }]],
  ['StreamingResponse(later("a", "b"))', [{ text: 'a' }, { text: 'b' }]],
  ['JSONResponse({"a": 1})', [{ json: { a: 1 } }]],
  ['PlainTextResponse("a")', [{ text: 'a' }]],
])('a pipe may return %s', async (give, items) => {
  expect(await host.turn().pipe({ give })).toEqual(items);
});

test.each([
  ['failing()', { message: 'cut short', line: 21 }],
  ['PlainTextResponse("Busy", 503)', { message: 'Busy', status: 503 }],
  ['42', { message: expect.stringContaining('`pipe` gave int') }],
])('a pipe that returns %s fails', async (give, fault) => {
  expect(await failure(host.turn().pipe({ give }))).toMatchObject(fault);
});

test('a pipe can call its tools, and knows its task', async () => {
  const spec = { name: 'add', description: '', parameters: {} };
  const tools = { add: { tool_id: 'maths', spec } };
  const turn = host.turn();

  expect(await turn.pipe({ give: '__tools__["add"]["callable"](n=1)' }, { tools })).toEqual([
    { text: 'add({"n":1})' },
  ]);
  const body = { give: '{__task__: __task_body__}' };
  expect(await turn.pipe(body, { task: 'title' })).toEqual([{ json: { title: body } }]);
});

test('a pipe is held back while its reader is behind', async () => {
  const endless = await HostProcess.load(
    python`
      class Pipe:
          made = 0
          async def pipe(self, body):
              if body:
                  yield str(self.made)
              while not body:
                  self.made += 1
                  yield "x" * 100_000
    `,
    { state: 'shared' },
  );
  const { session } = endless.turn();
  const onItem = () => new Promise<void>(() => {});
  const call = failure(session.call('pipe', { body: {}, task: null, tools: {} }, { onItem }));

  const made = () => endless.turn().pipe({ count: true });
  await expect.poll(made).toEqual([{ line: '3' }]);
  expect(await made()).toEqual([{ line: '3' }]);
  session.close();
  await call;
});

test.each(['pipes =', 'def pipes(self): return', 'async def pipes(self): return'])(
  'a manifold lists its models with `%s`',
  async (declaration) => {
    const manifold = await HostProcess.load(python`
      class Pipe:
          name = "Acme/"
          ${declaration} [{"id": "v1.5", "name": "Big"}, {"id": 2}]
    `);
    expect(manifold.description.manifold).toBe(true);
    expect(await manifold.turn().session.call('models', null)).toEqual([
      { id: 'v1.5', name: 'Acme/Big' },
      { id: '2', name: 'Acme/2' },
    ]);
  },
);
