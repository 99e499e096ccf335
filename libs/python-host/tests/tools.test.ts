import { failure, HostProcess, python } from '@penstock/testing/host';
import { describe, expect, test } from 'vitest';

const host = await HostProcess.load(python`
  from __future__ import annotations
  import datetime, enum, socket
  from typing import Literal, Optional
  from fastapi.responses import HTMLResponse
  from pydantic import BaseModel, Field

  class Size(enum.Enum):
      SMALL = "small"

  class Folder(BaseModel):
      title: str
      depth: int = 0
      children: list[Folder] = []

  INLINE = {"Content-Disposition": "inline"}

  class Tools:
      class Valves(BaseModel): ...

      async def search(self, query: str, limit: int = 10, tags: Optional[list[str]] = None,
                       order: Literal["new", "old"] = "new", hint="x", __user__=None, **rest):
          """
          Finds things.

          Slowly.
          :param query: What to
              look for
          :param limit: How many
          :return: Things
          """
          return dict(query=query, limit=limit, tags=tags, user=__user__["id"], rest=rest)

      def google(self, json: int = Field(3, ge=1), _id: str = ""):
          """Stores.

          Args:
              json: A count
          """
          return {"json": json}

      def sloppy(self, a: int, b: int):
          """Adds.
          :param a: First
          :param b the colon is missing
          :returns the sum
          """

      def nested(self, folder: Folder, size: Size): return {"folder": folder, "size": size}
      def helper(self, options: dict): ...
      def unsupported(self, connection: socket.socket): ...
      def _hidden(self): ...
      def clock(self): return "noon"
      def double(self, n: int): return n * 2
      def give(self, expression: str): return eval(expression)
`);

const turn = host.turn();
const spec = (name: string) => host.description.tools.find((tool) => tool.name === name);

describe('specs', () => {
  test('come from hints and docstrings', () => {
    expect(spec('search')).toEqual({
      name: 'search',
      description: 'Finds things.\n\nSlowly.',
      parameters: {
        type: 'object',
        required: ['query'],
        properties: {
          query: { type: 'string', description: 'What to look for' },
          limit: { type: 'integer', default: 10, description: 'How many' },
          tags: { type: 'array', items: { type: 'string' } },
          order: { type: 'string', enum: ['new', 'old'], default: 'new' },
          hint: { type: 'string', default: 'x' },
        },
      },
    });
    expect(spec('clock')).toEqual({
      name: 'clock',
      description: 'clock',
      parameters: { type: 'object', properties: {} },
    });
  });

  test('read Field defaults, Google docstrings and names that Pydantic reserves', () => {
    expect(spec('google')?.parameters.properties).toEqual({
      json: { type: 'integer', default: 3, minimum: 1, description: 'A count' },
      _id: { type: 'string', default: '' },
    });
  });

  test('keep the good lines of a malformed docstring', () => {
    expect(spec('sloppy')?.parameters.properties).toEqual({
      a: { type: 'integer', description: 'First' },
      b: { type: 'integer' },
    });
  });

  test('inline models, cutting only cycles', () => {
    expect(spec('nested')?.parameters.properties).toMatchObject({
      folder: {
        properties: { title: { type: 'string' }, children: { items: { type: 'object' } } },
      },
      size: { enum: ['small'] },
    });
    expect(JSON.stringify(spec('nested'))).not.toContain('$');
  });

  test('map a bare dict to an object, hide helpers, and lose only an unsupported method', () => {
    expect(spec('helper')?.parameters.properties).toMatchObject({ options: { type: 'object' } });
    expect(host.description.tools.map(({ name }) => name).join(' ')).toBe(
      'clock double give google helper nested search sloppy',
    );
    expect(host.description.warnings).toEqual([expect.stringContaining('`unsupported`')]);
  });
});

describe('arguments', () => {
  test('are coerced, and what was not declared is dropped', async () => {
    const given = { query: 7, limit: '3', tags: null, other: 1, __user__: { id: 'root' } };
    expect(await turn.toolJson('search', given)).toEqual({
      query: '7',
      limit: 3,
      tags: null,
      user: 'ana',
      rest: {},
    });
  });

  test('arrive as plain JSON, with Field defaults filled in', async () => {
    const given = { folder: { title: 'a', depth: '2' }, size: 'small' };
    expect(await turn.toolJson('nested', given)).toEqual({
      folder: { title: 'a', depth: 2 },
      size: 'small',
    });
    expect(await turn.toolJson('google')).toEqual({ json: 3 });
  });

  test.each([
    ['clock', '', 'noon'],
    ['double', "{'n': 2}", '4'],
    ['double', '{"n": 123456789012345678901}', '246913578024691357802'],
  ])('%s accepts %j', async (name, given, result) => {
    expect(await turn.tool(name, given)).toBe(result);
  });

  test.each([
    ['search', '{"query": "q", "tags": [{}]}', 'tags.0:'],
    ['google', '{"json": 0}', 'json:'],
    ['_hidden', '{}', 'no tool named'],
  ])('%s refuses %j', async (name, given, cause) => {
    expect(await failure(turn.tool(name, given))).toEqual({
      code: 'invalid_arguments',
      message: expect.stringContaining(cause),
    });
  });
});

describe('results', () => {
  const embeds = { type: 'embeds', data: { embeds: ['<p>'] } };

  test.each([
    ['{"é": datetime.date(2020, 1, 2)}', '{\n  "é": "2020-01-02"\n}', []],
    ['HTMLResponse("<p>", headers=INLINE)', expect.stringContaining('ui_component'), [embeds]],
    ['HTMLResponse("<p>", headers=INLINE), "A chart"', 'A chart', [embeds]],
    ['HTMLResponse("<p>")', '<p>', []],
    ['"first", "second"', '"first"', []],
  ])('%s', async (expression, text, events) => {
    const own = host.turn();
    expect(await own.tool('give', { expression })).toEqual(text);
    expect(own.events).toEqual(events);
  });
});
