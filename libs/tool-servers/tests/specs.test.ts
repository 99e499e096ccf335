import { readFileSync } from 'node:fs';

import { startHttpStandIn } from '@penstock/testing/standalone';
import fc from 'fast-check';
import { globSync } from 'tinyglobby';
import { describe, expect, test } from 'vitest';

import { connect, specOf } from './servers.fixture.ts';

const ref = (name: string) => ({ $ref: `#/components/schemas/${name}` });
const jsonBody = (schema: object) => ({ content: { 'application/json': { schema } } });
const text = { type: 'string' };
const posting = (schema: object, schemas: object = {}) =>
  specOf(
    { '/a': { post: { operationId: 'add', requestBody: jsonBody(schema) } } },
    { components: { schemas } },
  );

describe('@readme/oas-examples', () => {
  const cwd = 'node_modules/@readme/oas-examples';
  const files = globSync('{2.0,3.0,3.1}/{json,yaml}/**/*.{json,yaml}', { cwd }).toSorted();

  test('every operation of every spec becomes a tool, unless another host serves it', async () => {
    expect(files.length).toBeGreaterThan(100);
    const counts = new Map<string, number>();
    const refused = new Set<string>();
    for (const file of files) {
      const spec = readFileSync(`${cwd}/${file}`, 'utf8');
      const { tools, problems } = await connect({ spec });
      counts.set(file, tools.length + problems.length);
      for (const { reason } of problems)
        refused.add(`${/[\w-]+(?=\.\w+$)/.exec(file)![0]}: ${reason.replace(/http\S+/, '…')}`);
      expect(JSON.stringify(tools), file).not.toContain('"$ref"');
      if (!file.endsWith('.json')) continue;
      const items = Object.values<object>(JSON.parse(spec).paths ?? {});
      const operations = items
        .flatMap(Object.keys)
        .filter((key) => /^(get|put|post|delete|options|head|patch|trace)$/.test(key));
      expect(counts.get(file), file).toBeGreaterThanOrEqual(operations.length);
    }
    expect([...refused].toSorted()).toMatchInlineSnapshot(`
      [
        "server-path-level: It is served by … which needs a connection of its own.",
        "server-variables: It is served by … which needs a connection of its own.",
      ]
    `);
  });
});

describe('schemas', () => {
  test('only a schema that contains itself is cut, and one that appears twice is written twice', async () => {
    const person = { type: 'object', properties: { name: text } };
    const { tool } = await connect({
      spec: posting(ref('Folder'), {
        Person: person,
        Folder: {
          properties: {
            owner: ref('Person'),
            editor: ref('Person'),
            files: { type: 'array', items: ref('File') },
          },
        },
        File: { properties: { name: text, folder: ref('Folder') } },
      }),
    });
    expect(tool('add').parameters.properties).toEqual({
      owner: person,
      editor: person,
      files: {
        type: 'array',
        items: { type: 'object', properties: { name: text, folder: { type: 'object' } } },
      },
    });
  });

  test("a path's parameters go to its operations, and allOf is merged", async () => {
    const allOf = [
      { properties: { a: text }, required: ['a'] },
      { properties: { b: text, made: { ...text, readOnly: true } }, required: ['b', 'made'] },
    ];
    const parameters = [{ in: 'path', name: 'id', required: true, schema: text }];
    const { names, tools } = await connect({
      spec: specOf({
        '/things/{id}': {
          parameters,
          summary: 'Things',
          get: {},
          post: { requestBody: jsonBody({ allOf }) },
        },
      }),
    });
    expect(names).toEqual(['get_things_id', 'post_things_id']);
    expect(tools).toMatchObject([
      { writes: false, parameters: { properties: { id: text }, required: ['id'] } },
      {
        writes: true,
        parameters: { properties: { id: text, a: text, b: text }, required: ['id', 'a', 'b'] },
      },
    ]);
  });

  test("are in today's JSON Schema, and every array says what it holds", async () => {
    const properties = {
      labels: { type: 'array', items: text },
      loose: { type: 'array' },
      note: { ...text, nullable: true, example: 'x', xml: {} },
      size: { type: 'number', minimum: 1, exclusiveMinimum: true },
    };
    const { tool } = await connect({ spec: posting({ properties }) });
    expect(tool('add').parameters.properties).toEqual({
      labels: { type: 'array', items: text },
      loose: { type: 'array', items: {} },
      note: { type: ['string', 'null'] },
      size: { type: 'number', exclusiveMinimum: 1 },
    });
  });

  test('one that doubles at every level is cut to a bounded size', async () => {
    const level = (at: number) => [
      `S${at}`,
      { properties: { a: ref(`S${at + 1}`), b: ref(`S${at + 1}`) } },
    ];
    const schemas = {
      ...Object.fromEntries(Array.from({ length: 60 }, (_, at) => level(at))),
      S60: text,
    };
    const { tool } = await connect({ spec: posting(ref('S0'), schemas) });
    expect(Object.keys(tool('add').parameters.properties!)).toEqual(['a', 'b']);
    expect(JSON.stringify(tool('add')).length).toBeLessThan(100_000);
  });
});

test('an operation that cannot be used is reported, and the rest load', async () => {
  const { names, problems } = await connect({
    spec: specOf({
      '/good': { get: { operationId: 'same' }, put: { operationId: 'same' }, trace: {} },
      '/broken': { post: { requestBody: jsonBody(ref('Missing')) } },
      '/local': { post: { requestBody: jsonBody({ $ref: 'file:///no-such-folder/schema.json' }) } },
      '/loop': { $ref: '#/paths/~1loop' },
      '/away': { get: { servers: [{ url: 'https://other.invalid' }] } },
      '/../up': { get: {} },
      '@other.invalid/': { get: {} },
    }),
  });
  expect(names).toEqual(['same', 'same_2']);
  expect(problems.map(({ name, reason }) => `${name}: ${reason}`)).toMatchInlineSnapshot(`
    [
      "trace_good: TRACE would echo the credentials.",
      "post_broken: #/components/schemas/Missing refers to nothing.",
      "post_local: file:///no-such-folder/schema.json: Only JSON and YAML files on the host of the spec are fetched.",
      "/loop: #/paths/~1loop refers to itself.",
      "get_away: It is served by https://other.invalid/, which needs a connection of its own.",
      "get_up: Its path leaves the server.",
      "get_other_invalid: Its path leaves the server.",
    ]
  `);
});

test('files on the host of the spec are fetched, and none on another', async () => {
  const other = await startHttpStandIn();
  const files: Record<string, string> = {
    '/spec/api.yaml': `\uFEFFopenapi: 3.1.0\r\npaths:\r\n  /a: {$ref: 'paths/a.yaml'}\r\n  /b: {$ref: '${other.url}/b.yaml'}\r\nx-name: {type: string}\r\n`,
    '/spec/paths/a.yaml': `get: {parameters: [{$ref: '#/x-q'}]}\nx-q: {<<: {in: query}, name: q, schema: {$ref: '../api.yaml#/x-name'}}`,
  };
  const { url } = await startHttpStandIn((request, response) => response.end(files[request.url]));
  const { tools, problems } = await connect({ url, path: 'spec/api.yaml' });
  expect(tools).toMatchObject([{ name: 'get_a', parameters: { properties: { q: text } } }]);
  expect(problems).toMatchObject([{ name: '/b' }]);
  expect(other.requests).toEqual([]);
});

test("a spec on another host is fetched without the server's credentials", async () => {
  const host = await startHttpStandIn((_, response) => response.end(specOf({})));
  await connect({ path: `${host.url}/spec.json`, headers: { authorization: 'Bearer key' } });
  expect(host.requests[0]!.headers).not.toHaveProperty('authorization');
});

test.each([
  ['<html></html>', 'not an OpenAPI 3 or Swagger 2'],
  ['{"openapi": "4.0.0"}', 'not an OpenAPI 3 or Swagger 2'],
  ['a: [', 'neither JSON nor YAML'],
  [
    'openapi: 3.0.0\na0: &a0 [1, 1]\n' +
      Array.from({ length: 40 }, (_, at) => `a${at + 1}: &a${at + 1} [*a${at}, *a${at}]`).join(
        '\n',
      ),
    'A spec may hold',
  ],
])('what is no spec is refused: %#', (spec, message) =>
  expect(connect({ spec })).rejects.toThrow(message),
);

test('whatever stands in an operation, the other operations load', async () => {
  const key = fc.constantFrom(
    ...'$ref parameters requestBody content application/json multipart/form-data schema properties items allOf oneOf name in style type required servers url variables encoding responses security consumes __proto__'.split(
      ' ',
    ),
  );
  const { value } = fc.letrec((tie) => ({
    value: fc.oneof(
      { maxDepth: 7 },
      fc.constantFrom(
        null,
        true,
        1,
        '',
        'query',
        'body',
        'formData',
        'array',
        '#',
        '#/paths',
        '%',
        '{a}',
      ),
      fc.array(tie('value'), { maxLength: 2 }),
      fc.dictionary(key, tie('value'), { maxKeys: 8 }),
    ),
  }));
  const operations = fc.record({
    parameters: fc.array(value),
    requestBody: fc.record({
      content: fc.dictionary(key, fc.record({ schema: value, encoding: value })),
    }),
    servers: value,
    responses: value,
  });
  await fc.assert(
    fc.asyncProperty(operations, fc.boolean(), async (post, isSwagger) => {
      const version = isSwagger ? { openapi: undefined, swagger: '2.0' } : {};
      const { names } = await connect({
        spec: specOf({ '/odd': { post }, '/good': { get: {} } }, version),
      });
      expect(names).toContain('get_good');
    }),
    { seed: 1, numRuns: 300 },
  );
});
