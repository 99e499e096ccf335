import { setTimeout as sleep } from 'node:timers/promises';

import { createMcpHandler, McpServer } from '@modelcontextprotocol/server';
import { type McpCall, McpStandIn, startHttpStandIn } from '@penstock/testing/standalone';
import { expect, test } from 'vitest';

import { connect } from './servers.fixture.ts';

const never = () => new Promise(() => {});
const session = (call: McpCall) => call.session;

async function serving(tools: McpStandIn['tools'], fields = {}) {
  const server = await McpStandIn.start(tools);
  return { server, ...(await connect({ via: 'http', url: server.url, ...fields })) };
}

test('every page of tools is listed, from a server that answers in both formats', async () => {
  const { names, server } = await serving({
    a: session,
    b: session,
    c: session,
    d: session,
    e: session,
  });
  expect(names).toEqual(['a', 'b', 'c', 'd', 'e']);
  await expect.poll(() => server.sessions.size).toBe(0);
});

test('a server of the 2026 revision, which has no sessions, is called in its own terms', async () => {
  const handler = createMcpHandler(() => {
    const server = new McpServer({ name: 'modern', version: '1' });
    server.registerTool('hello', {}, () => ({ content: [{ type: 'text', text: 'Hello' }] }));
    return server;
  });
  const { url, requests } = await startHttpStandIn(async ({ method, headers, body }, response) => {
    const answer = await handler.fetch(new Request(url, { method, headers: headers as any, body }));
    response.writeHead(answer.status, Object.fromEntries(answer.headers));
    for await (const chunk of answer.body ?? []) response.write(chunk);
    response.end();
  });
  const { call } = await connect({ via: 'http', url });
  expect(await call('hello')).toBe('Hello');
  expect(requests.at(-1)!.headers['mcp-protocol-version']).toMatch(/^2026-/);
});

test('every kind of content comes through', async () => {
  const content = [
    { type: 'resource', resource: { uri: 'x://a', text: 'Embedded' } },
    {
      type: 'resource',
      resource: { uri: 'x://b/c.zip', mimeType: 'application/zip', blob: 'AP8=' },
    },
    { type: 'image', mimeType: 'image/png', data: 'aGk=' },
    { type: 'audio', mimeType: 'audio/wav', data: 'aGk=' },
    { type: 'resource_link', name: 'More', uri: 'x://d' },
    { type: 'hologram' },
  ];
  const { parts, call } = await serving({
    all: () => ({ content }),
    data: () => ({ content: [], structuredContent: { a: 1 } }),
    fail: () => ({ content: [{ type: 'text', text: 'No such city' }], isError: true }),
  });
  expect(await parts('all')).toEqual([
    { text: 'Embedded' },
    { name: 'c.zip', mediaType: 'application/zip', base64: 'AP8=' },
    { mediaType: 'image/png', base64: 'aGk=' },
    { mediaType: 'audio/wav', base64: 'aGk=' },
    { text: '[A link to the resource "More": x://d]' },
    { text: '[Content of the type "hologram", which cannot be shown]' },
  ]);
  expect(await call('data')).toBe('{"a":1}');
  await expect(call('fail')).rejects.toThrow('No such city');
});

test("a session is one user's, with one set of credentials", async () => {
  const { call } = await serving({ session });
  const first = await call('session');
  const others = [
    await call('session', {}, { as: { user: 'bob' } }),
    await call('session', {}, { as: { headers: { authorization: 'Bearer new' } } }),
  ];
  expect(await call('session', {}, { turn: 'the next turn' })).toBe(first);
  expect(new Set([first, ...others]).size).toBe(3);
});

test('sessions beyond the concurrency make way', async () => {
  const { call, server } = await serving({ session }, { policy: { concurrency: 2 } });
  const ids = [];
  for (const user of ['a', 'b', 'c']) ids.push(await call('session', {}, { as: { user } }));
  await expect.poll(() => [...server.sessions]).toEqual(ids.slice(1));
});

test('a session that the server forgot is opened again, and the call runs once', async () => {
  const { call, server } = await serving({ session });
  const first = await call('session');
  server.sessions.clear();
  const later = await Promise.all([call('session'), call('session')]);
  expect(later).not.toContain(first);
  expect(server.heard('tools/call')).toHaveLength(3);
});

test('a call whose answer is lost is not sent again', async () => {
  const { call, server } = await serving({
    cut: ({ response }) => (response.end(), never()),
    session,
  });
  await expect(call('cut')).rejects.toThrow('may have had its effect');
  expect(server.heard('tools/call')).toHaveLength(1);
  expect(server.sessions).toContain(await call('session'));
});

test('a call that is stopped, or is late, is cancelled at the server', async () => {
  const stopping = new AbortController();
  const { call, server } = await serving({ wait: () => (stopping.abort(), never()), session });
  await expect(call('wait', {}, { signal: stopping.signal })).rejects.toThrow('aborted');
  await expect.poll(() => server.heard('notifications/cancelled')).toHaveLength(1);

  const policy = {
    timeout_seconds: 0.2,
    concurrency: 8,
    pool: 'default',
    memory_mb: 1,
    egress: [],
  };
  await expect(call('wait', {}, { as: { policy } })).rejects.toMatchObject({ code: 'timeout' });
  const sent = () => server.heard('tools/call').length;
  await expect.poll(() => server.heard('notifications/cancelled').length >= sent()).toBe(true);
});

test("a question reaches the turn whose call caused it, and gains its form's defaults", async () => {
  const requestedSchema = {
    type: 'object',
    properties: { name: { type: 'string' }, age: { type: 'integer', default: 30 } },
  };
  const { call } = await serving({
    ask: async (it) =>
      JSON.stringify(
        await it.ask('elicitation/create', { message: it.arguments.turn, requestedSchema }),
      ),
  });
  const answering = (turn: string, answer: unknown) =>
    call(
      'ask',
      { turn },
      { turn, ask: async ({ data }) => (await sleep(20), answer ?? { name: data.message }) },
    ).then(JSON.parse);
  expect(
    await Promise.all([
      answering('a', null),
      answering('b', null),
      answering('c', false),
      answering('d', { age: 'x' }),
    ]),
  ).toEqual([
    { action: 'accept', content: { name: 'a', age: 30 } },
    { action: 'accept', content: { name: 'b', age: 30 } },
    { action: 'decline' },
    { action: 'cancel' },
  ]);
});

test('an answer past the limit ends the call', async () => {
  const { call } = await serving({
    large: () => 'a'.repeat(3 * 1024 * 1024),
    fair: () => 'a'.repeat(1024 * 1024),
  });
  await expect(call('large')).rejects.toThrow('PENSTOCK_MAX_OUTPUT_MB');
  expect(await call('fair')).toHaveLength(1024 * 1024);
});

test('neither a redirect nor an SSE endpoint takes the credentials to another host', async () => {
  const other = await startHttpStandIn();
  const { url } = await startHttpStandIn(({ method }, response) =>
    method === 'GET'
      ? response
          .writeHead(200, { 'content-type': 'text/event-stream' })
          .write(`event: endpoint\ndata: ${other.url}/m\n\n`)
      : response.writeHead(307, { location: other.url }).end(),
  );
  await expect(connect({ via: 'http', url })).rejects.toThrow('not followed');
  await expect(connect({ via: 'sse', url })).rejects.toThrow('origin');
  expect(other.requests).toEqual([]);
});
