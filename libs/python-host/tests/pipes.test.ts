import { failure, HostProcess, python } from '@penstock/testing/host';
import { describe, expect, test } from 'vitest';

const host = await HostProcess.load(python`
  from fastapi.responses import JSONResponse, PlainTextResponse
  from pydantic import BaseModel

  class Reply(BaseModel):
      id: int = 1

  async def later(*items):
      for item in items:
          yield item

  async def coroutine(value):
      return value

  class Pipe:
      def pipe(self, body, __task__, __task_body__):
          return eval(body["give"])
`);

test.each([
  ['coroutine("awaited")', [{ text: 'awaited' }]],
  ['Reply()', [{ json: { id: 1 } }]],
  ['later("a", Reply())', [{ line: 'a' }, { json: { id: 1 } }]],
  [String.raw`later(b"a\xc3", b"\xa9")`, [{ line: 'a' }, { line: 'é' }]],
  ['JSONResponse({"a": 1})', [{ json: { a: 1 } }]],
  ['PlainTextResponse("a")', [{ text: 'a' }]],
])('a pipe may return %s', async (give, items) => {
  expect(await host.turn().pipe({ give })).toEqual(items);
});

test("a task's request is also `__task_body__`", async () => {
  const body = { give: '{__task__: __task_body__}' };
  expect(await host.turn().pipe(body, { task: 'title' })).toEqual([{ json: { title: body } }]);
});

describe('a plain generator', async () => {
  const pipe = await HostProcess.load(python`
    import asyncio, threading

    heard = threading.Event()
    made = 0

    class Pipe:
        def pipe(self, body, __event_emitter__):
            return getattr(self, body["do"])(__event_emitter__)

        def reuse(self, emit):
            piece = {}
            for piece["n"] in range(20_000):
                yield piece
            asyncio.run(emit({"type": "status"}))
            yield "last"
            raise RuntimeError("cut short")

        def block(self, emit):
            yield "first"
            heard.wait()
            yield "second"

        def release(self, emit):
            heard.set()

        def flood(self, emit):
            global made
            while True:
                made += 1
                yield "x" * 100_000

        def count(self, emit):
            return str(made)
  `);
  const start = (what: string, onItem: (item: unknown) => Promise<void> | void) => {
    const { session } = pipe.turn();
    const request = { body: { do: what }, task: null, tools: {} };
    return { session, call: session.call('pipe', request, { onItem }) };
  };

  test('sends each item as it was when yielded, in order with events, up to a failure', async () => {
    const items: unknown[] = [];
    const fault = await failure(start('reuse', (item) => void items.push(item)).call);
    expect(items).toEqual([
      ...Array.from({ length: 20_000 }, (_, n) => ({ json: { n } })),
      { event: { type: 'status' } },
      { line: 'last' },
    ]);
    expect(fault.message).toBe('cut short');
  });

  test('sends an item while it waits for the next', async () => {
    const items: unknown[] = [];
    const { call } = start('block', (item) => void items.push(item));
    await expect.poll(() => items).toEqual([{ line: 'first' }]);
    await pipe.turn().pipe({ do: 'release' });
    await call;
    expect(items).toEqual([{ line: 'first' }, { line: 'second' }]);
  });

  test('is held back while its reader is behind', async () => {
    const { session, call } = start('flood', () => new Promise(() => {}));
    const made = () => pipe.turn().pipe({ do: 'count' });
    await expect.poll(made).toEqual([{ text: '3' }]);
    expect(await made()).toEqual([{ text: '3' }]);
    session.close();
    await failure(call);
  });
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
