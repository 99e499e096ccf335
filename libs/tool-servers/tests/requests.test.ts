import { once } from 'node:events';
import type { AddressInfo } from 'node:net';

import { startHttpStandIn } from '@penstock/testing/standalone';
import express from 'express';
import { middleware } from 'express-openapi-validator';
import fc from 'fast-check';
import { describe, expect, test } from 'vitest';

import { connect, specOf } from './servers.fixture.ts';

const text = { type: 'string' };
const number = { type: 'integer' };
const responses = { 200: { description: 'OK' } };
const witness = await startHttpStandIn();
const last = () => witness.requests.at(-1)!;

/** A server with one operation, named `run`. */
const serving = (path: string, method: string, operation: object, rest = {}, fields = {}) =>
  connect({
    url: witness.url,
    spec: specOf({ [path]: { [method]: { operationId: 'run', ...operation } } }, rest),
    ...fields,
  });

describe('parameter styles', () => {
  const VALUES = [
    [text, 'blue'],
    [{ type: 'array', items: text }, ['blue', 'black']],
    [
      { type: 'object', required: ['R'], properties: { R: number, G: number } },
      { R: 100, G: 200 },
    ],
  ] as const;
  /** A string, an array and an object, as OpenAPI 3.1.1 spells them. */
  const STYLES = `
    path   simple         false  blue         blue,black               R,100,G,200
    path   simple         true   blue         blue,black               R=100,G=200
    path   label          false  .blue        .blue,black              .R,100,G,200
    path   label          true   .blue        .blue.black              .R=100.G=200
    path   matrix         false  ;color=blue  ;color=blue,black        ;color=R,100,G,200
    path   matrix         true   ;color=blue  ;color=blue;color=black  ;R=100;G=200
    query  form           false  color=blue   color=blue,black         color=R,100,G,200
    query  form           true   color=blue   color=blue&color=black   R=100&G=200
    query  spaceDelimited false  -            color=blue%20black       color=R%20100%20G%20200
    query  pipeDelimited  false  -            color=blue%7Cblack       color=R%7C100%7CG%7C200
    query  deepObject     true   -            -                        color%5BR%5D=100&color%5BG%5D=200
    header simple         false  blue         blue,black               R,100,G,200
    header simple         true   blue         blue,black               R=100,G=200
    cookie form           false  color=blue   color=blue,black         color=R,100,G,200`;
  const cases = STYLES.trim()
    .split('\n')
    .flatMap((row) => {
      const [place, style, explode, ...wires] = row.trim().split(/ +/);
      return VALUES.map(([schema, value], at) => ({
        name: `${place}_${style}_${explode}_${schema.type}`,
        parameter: {
          name: 'color',
          in: place!,
          style,
          explode: explode === 'true',
          required: true,
          schema,
        },
        value,
        wire: wires[at]!,
      })).filter(({ wire }) => wire !== '-');
    });
  const spec = specOf(
    Object.fromEntries(
      cases.map(({ name, parameter }) => [
        `/${name}${parameter.in === 'path' ? '/{color}' : ''}`,
        { get: { operationId: name, parameters: [parameter], responses } },
      ]),
    ),
  );

  test('each is spelled as the standard spells it', async () => {
    const { call } = await connect({ url: witness.url, spec });
    const wires: Record<string, unknown> = {};
    for (const { name, parameter, value } of cases) {
      await call(name, { color: value });
      const { url, headers } = last();
      wires[name] =
        { header: headers.color, cookie: headers.cookie }[parameter.in] ??
        url.slice(name.length + 2);
    }
    expect(wires).toEqual(Object.fromEntries(cases.map(({ name, wire }) => [name, wire])));
  });

  test('a server that validates requests reads back the values that were given', async () => {
    const app = express()
      .use(middleware({ apiSpec: JSON.parse(spec) }))
      .use(({ query, headers, openapi }: any, response: any) =>
        response.json(query.color ?? headers.color ?? openapi.pathParams.color),
      );
    const server = app.listen(0, '127.0.0.1').unref();
    await once(server, 'listening');
    const { call } = await connect({
      url: `http://127.0.0.1:${(server.address() as AddressInfo).port}`,
      spec,
    });
    // It cannot read the others.
    const readable =
      /^(query_(form|deep)|query_.*_array|(path|header)_simple_(false_array|.*_string))/;
    for (const { name, value } of cases.filter((one) => readable.test(one.name))) {
      expect(JSON.parse(await call(name, { color: value })), name).toEqual(value);
    }
    await expect(call('query_deepObject_true_object', { color: { R: 'x' } })).rejects.toThrow(
      'HTTP 400',
    );
  });

  test('any text comes back from a path and a query as it was given, and changes neither', async () => {
    const parameters = [
      { name: 'id', in: 'path' },
      { name: 'a[b]', in: 'query' },
    ];
    const { call } = await serving('/items/{id}/notes', 'get', { parameters });
    const piece = fc.oneof(
      fc.constantFrom(...'/ \\ . .. % %2e %2F ? # & = + ; $& {id}'.split(' ')),
      fc.string({ unit: 'grapheme', maxLength: 2 }),
    );
    const word = fc.array(piece, { maxLength: 4 }).map((pieces) => pieces.join(''));
    await fc.assert(
      fc.asyncProperty(word, word, async (id, query) => {
        const fault = await call('run', { id, a_b_: query }).then(
          () => undefined,
          (error) => error,
        );
        if (fault) return fault.code === 'invalid_arguments' && /^$|\.|%2e/.test(id);
        const { pathname, searchParams } = new URL(last().url, witness.url);
        expect(pathname.split('/').map(decodeURIComponent)).toEqual(['', 'items', id, 'notes']);
        expect([...searchParams]).toEqual([['a[b]', query]]);
        return true;
      }),
      { seed: 1, numRuns: 200 },
    );
  });

  test('JSON content, reserved characters, and one name in two places', async () => {
    const parameters = [
      { name: 'id', in: 'path' },
      { name: 'id', in: 'query', allowReserved: true },
      {
        name: 'where',
        in: 'query',
        content: { 'application/json': { schema: { type: 'object' } } },
      },
      { name: 'unset', in: 'query' },
    ];
    const { call } = await serving('/a/{id}', 'get', { parameters });
    await call('run', { id: 0, id_query: 'x/y&z', where: { a: [1] }, unset: null });
    expect(last().url).toBe('/a/0?id=x/y%26z&where=%7B%22a%22%3A%5B1%5D%7D');
  });

  test("Swagger 2's collection formats, base path and forms", async () => {
    const list = (name: string, collectionFormat?: string) => ({
      name,
      in: 'query',
      type: 'array',
      items: text,
      collectionFormat,
    });
    const parameters = [
      list('c'),
      list('s', 'ssv'),
      list('t', 'tsv'),
      list('m', 'multi'),
      { $ref: '#/parameters/f' },
      { ...list('g'), in: 'formData' },
    ];
    const swagger = {
      openapi: undefined,
      swagger: '2.0',
      host: 'other.invalid',
      basePath: '/v2',
      parameters: { f: { name: 'f', in: 'formData', type: 'string' } },
    };
    const { call, tool } = await serving('/a', 'post', { parameters }, swagger);
    const two = ['1', '2'];
    await call('run', { c: two, s: two, t: two, m: two, f: 'a b', g: two });
    expect(tool('run').parameters.properties).toHaveProperty('c', { type: 'array', items: text });
    expect([last().url, last().body.toString()]).toEqual([
      '/v2/a?c=1,2&s=1%202&t=1%092&m=1&m=2',
      'f=a%20b&g=1,2',
    ]);
  });
});

describe('bodies', () => {
  const send = async (type: string, media: object, given: object, required = true) => {
    const { call } = await serving('/a', 'post', {
      requestBody: { required, content: { [type]: media } },
    });
    await call('run', given);
    return [last().headers['content-type'], last().body.toString()];
  };
  const JSON_TYPE = 'application/json';
  const FORM = 'application/x-www-form-urlencoded';
  const fields = { properties: { a: text, b: {}, c: {} } };

  test.each([
    ['fields', JSON_TYPE, { schema: fields }, { a: 'x', b: null }, '{"a":"x","b":null}'],
    ['no fields', 'application/merge-patch+json', { schema: fields }, {}, '{}'],
    ['an array', JSON_TYPE, { schema: { type: 'array' } }, { body: [1] }, '[1]'],
    [
      'a map',
      JSON_TYPE,
      { schema: { additionalProperties: text } },
      { body: { k: 'v' } },
      '{"k":"v"}',
    ],
    ['a choice', JSON_TYPE, { schema: { oneOf: [text, number] } }, { body: 'x' }, '"x"'],
    ['XML', 'application/xml', { schema: fields }, { body: '<a/>' }, '<a/>'],
    ['bytes', 'image/png', {}, { body: 'data:image/png;base64,aGk=' }, 'hi'],
    [
      'a form',
      FORM,
      { schema: fields, encoding: { b: { style: 'deepObject', explode: true } } },
      { a: ['1', '2'], b: [{ k: 'v' }], c: { k: 1 } },
      'a=1&a=2&b%5B0%5D%5Bk%5D=v&c=%7B%22k%22%3A1%7D',
    ],
  ])('%s', async (_, type, media, given, body) => {
    expect(await send(type, media, given)).toEqual([type, body]);
  });

  test('an optional one is left out', async () => {
    expect(await send(JSON_TYPE, { schema: fields }, {}, false)).toEqual([undefined, '']);
  });

  test('a multipart form carries files', async () => {
    const schema = { properties: { note: text, file: { ...text, format: 'binary' } } };
    const media = { schema, encoding: { file: { contentType: 'text/csv' } } };
    const [type, body] = await send('multipart/form-data', media, { note: 'a&b +', file: '1,2' });
    // oxlint-disable-next-line typescript/no-deprecated -- it is only slow for large bodies
    const form = await new Response(body, { headers: { 'content-type': type! } }).formData();
    expect(form.get('note')).toBe('a&b +');
    expect(form.get('file')).toMatchObject({ name: 'file.csv', type: 'text/csv', size: 3 });
  });

  test('a field with the name of a parameter stays in the body', async () => {
    const requestBody = { content: { [JSON_TYPE]: { schema: { properties: { id: text } } } } };
    const { call } = await serving('/a/{id}', 'put', { requestBody });
    await call('run', { id: 'old', body: { id: 'new' } });
    expect([last().url, last().body.toString()]).toEqual(['/a/old', '{"id":"new"}']);
  });
});

describe('where a request goes', () => {
  test("is the connection's host, under its path or else the spec's", async () => {
    const servers = [{ url: 'https://other.invalid/{v}', variables: { v: { default: 'v3' } } }];
    await (await serving('/a', 'get', {}, { servers })).call('run');
    expect(last().url).toBe('/v3/a');
    await (await serving('/a', 'get', {}, { servers }, { url: `${witness.url}/own` })).call('run');
    expect(last().url).toBe('/own/a');
  });

  test('a model cannot set credentials, the host or the method', async () => {
    const headers = ['Authorization', 'Host', 'X-Tenant', 'X-HTTP-Method-Override', 'X-Note'];
    const parameters = [
      ...headers.map((name) => ({ name, in: 'header' })),
      { name: 'key', in: 'query' },
      { name: 'filter', in: 'query' },
    ];
    const components = { securitySchemes: { k: { type: 'apiKey', in: 'query', name: 'key' } } };
    const credentials = { apiKey: 'the key', headers: { 'x-tenant': 'ours' } };
    const { call, tool } = await serving('/a', 'get', { parameters }, { components }, credentials);

    expect(Object.keys(tool('run').parameters.properties!)).toEqual(['X-Note', 'filter']);
    await expect(call('run', { Host: 'x' })).rejects.toThrow('Unknown: Host');
    await expect(call('run', { 'X-Note': 'a\r\nb: c' })).rejects.toThrow('printable ASCII');
    await expect(call('run', { filter: { key: 'mine' } })).rejects.toThrow('cannot set "key"');
    await call('run');
    expect(last()).toMatchObject({ url: '/a?key=the%20key', headers: { 'x-tenant': 'ours' } });
  });

  test.each([{}, { id: '' }, { id: '..' }, { id: 'a/../b' }, { id: '%2e%2e' }])(
    '%j is refused unsent',
    async (given) => {
      const { call } = await serving('/a/{id}', 'delete', {});
      const before = witness.requests.length;
      await expect(call('run', given)).rejects.toMatchObject({ code: 'invalid_arguments' });
      expect(witness.requests).toHaveLength(before);
    },
  );

  test('a redirect is followed only to add or drop a final slash', async () => {
    const places: Record<string, string> = {
      '/slash': '/slash/',
      '/path': '/admin',
      '/host': `${witness.url}/host`,
    };
    const { url, requests } = await startHttpStandIn((request, response) => {
      const location = places[request.url];
      (location ? response.writeHead(307, { location }) : response).end('here');
    });
    const spec = specOf(
      Object.fromEntries(Object.keys(places).map((path) => [path, { post: {} }])),
    );
    const { call } = await connect({ url, spec });
    expect(await call('post_slash')).toBe('here');
    await expect(call('post_path')).rejects.toThrow('not followed');
    await expect(call('post_host')).rejects.toThrow('not followed');
    expect(requests.map((request) => request.url)).toEqual(['/slash', '/slash/', '/path', '/host']);
    expect(witness.requests.map((request) => request.url)).not.toContain('/host');
  });
});

test('answers become text, files or faults, with no secret in them', async () => {
  const answers: Record<string, [number, string, Buffer | string]> = {
    '/latin': [200, 'text/plain; charset=iso-8859-1', Buffer.from('café', 'latin1')],
    '/image': [200, 'image/png', 'png'],
    '/empty': [204, '', ''],
    '/echo': [200, 'application/octet-stream', 'sent s3cret'],
    '/error': [422, 'application/json', '{"key":"s3cret"}'],
    '/large': [200, 'text/plain', Buffer.alloc(3 * 1024 * 1024, 'a')],
  };
  const { url, requests } = await startHttpStandIn((request, response) => {
    const [status, type, body] = answers[request.url]!;
    response.writeHead(status, { 'content-type': type }).end(body);
  });
  const paths = [...Object.keys(answers), '/cut'].map((path) => [path, { get: {} }]);
  const { call } = await connect({
    url,
    spec: specOf(Object.fromEntries(paths)),
    secrets: ['s3cret'],
  });

  expect(await call('get_latin')).toBe('café');
  expect(await call('get_image')).toBe('image/png');
  expect(await call('get_empty')).toBe('HTTP 204, with no content.');
  expect(await call('get_echo')).toBe('sent [redacted]');
  await expect(call('get_error')).rejects.toThrow('HTTP 422: {"key":"[redacted]"}');
  await expect(call('get_large')).rejects.toThrow('PENSTOCK_MAX_OUTPUT_MB');
  await expect(call('get_cut')).rejects.toMatchObject({ code: 'provider_error' });
  expect(requests.filter((request) => request.url === '/cut')).toHaveLength(1);
});
