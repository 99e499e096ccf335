import { HostProcess, python } from '@penstock/testing/host';
import { expect, test } from 'vitest';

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
