import { createHash, randomUUID } from 'node:crypto';

import {
  callTools,
  type Client,
  gate,
  type McpCall,
  McpStandIn,
  say,
  startHttpStandIn,
  type Turn,
  usePenstock,
} from '@penstock/testing';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';

import { browse, CLIENT, startIdentityProvider } from './identity-provider.fixture.ts';
import {
  EVERYTHING,
  PACKAGES,
  SERVERS,
  startEverything,
  toolServersOf,
} from './tool-servers.fixture.ts';

const identityProvider = await startIdentityProvider();
const penstock = usePenstock({
  replicas: 2,
  settings: {
    PENSTOCK_MCP_FOLDERS: PACKAGES,
    PENSTOCK_OIDC_ISSUER: identityProvider.issuer,
    PENSTOCK_OIDC_CLIENT_ID: CLIENT.id,
    PENSTOCK_OIDC_CLIENT_SECRET: CLIENT.secret,
    PENSTOCK_OIDC_DEFAULT_ROLE: 'user',
  },
});
const { connect, use, offered, results } = toolServersOf(penstock);

let ann: Client;
let bob: Client;
beforeAll(async () => {
  [ann, bob] = await Promise.all([penstock.addUser(), penstock.addUser()]);
  await penstock.admin.post('/api/v1/models/create', {
    id: 'scripted',
    name: 'Scripted',
    meta: {},
    params: {},
    access_control: null,
  });
});

const status = async () => (await penstock.admin.get(`${SERVERS}/status`))[0];
/** A call through Penstock's own MCP server, with a key that can only chat. */
async function overMcp(user: Client, name: string, given = '{}') {
  const { api_key: key } = await user.post('/api/v1/auths/api_keys', { name: 'MCP' });
  const response = await fetch(`${user.url}/mcp`, {
    method: 'POST',
    headers: {
      authorization: `Bearer ${key}`,
      accept: 'application/json, text/event-stream',
      'content-type': 'application/json',
    },
    body: `{"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": {"name": "${name}", "arguments": ${given}}}`,
  });
  return JSON.parse(/^data: (.*)/m.exec(await response.text())![1]!).result;
}
const eventsOf = (turn: Pick<Turn, 'events'>, type: string) =>
  turn.events.filter((event) => event.type === type);
async function answer(user: Client, turn: Turn, value: unknown) {
  await expect.poll(() => turn.events.find((event) => event.call_id)).toBeDefined();
  const question = turn.events.find((event) => event.call_id)!;
  await user.post(`/api/v1/turns/${turn.id}/calls/${question.call_id}`, { value });
  expect(await turn.ended).toBeUndefined();
  return question;
}

describe('server-everything', () => {
  const remote: Awaited<ReturnType<typeof startEverything>>[] = [];
  beforeAll(async () => {
    remote.push(
      ...(await Promise.all([startEverything('streamableHttp'), startEverything('sse')])),
    );
    await connect(
      { id: 'http', type: 'mcp', url: remote[0]!.url },
      { id: 'sse', type: 'mcp', url: remote[1]!.url },
      {
        id: 'stdio',
        type: 'mcp',
        command: 'node',
        args: [EVERYTHING],
        env: { API_KEY: 'a-local-key' },
      },
    );
  });
  afterAll(() => remote.forEach(({ stop }) => stop()));

  test.each(['http', 'sse', 'stdio'])('works through a turn over %s', async (id) => {
    const call = (name: string, given = {}) => ({ name: `${id}_${name}`, arguments: given });
    penstock.model.script(
      callTools(
        call('get-sum', { a: 2, b: 3 }),
        call('get-tiny-image'),
        call('get-resource-reference'),
        call('trigger-long-running-operation', { duration: 0.2, steps: 2 }),
      ),
      callTools(call('trigger-elicitation-request')),
      say('Done'),
    );
    const turn = ann.begin('Go', { tool_ids: [`server:mcp:${id}`], include_events: true });
    const question = await answer(ann, turn, { name: 'Ann' });

    expect(question).toMatchObject({
      type: 'elicitation',
      data: { title: id, schema: { required: ['name'] } },
    });
    expect(results()).toEqual([
      'The sum of 2 and 3 is 5.',
      expect.stringContaining('(image/png)'),
      expect.stringContaining('This is a plaintext resource'),
      expect.stringContaining('completed'),
      expect.stringContaining('Name: Ann'),
    ]);
    expect(eventsOf(turn, 'status').at(0)?.data).toMatchObject({
      progress: 1,
      total: 2,
      done: false,
    });
    expect(eventsOf(turn, 'status').at(-1)?.data.done).toBe(true);
    const [image] = eventsOf(turn, 'files')[0]!.data.files;
    expect(await ann.get(image.url)).toContain('PNG');
    expect((await bob.request('GET', image.url)).status).toBe(404);

    const records = await penstock.audit({ turn_id: turn.id });
    const ids = (action: string) =>
      new Set(records.filter((one) => one.action === action).map((one) => one.id));
    expect([ids('tool.run').size, ids('model.call').size, ids('question.ask').size]).toEqual([
      5, 3, 1,
    ]);
    expect(records.find(({ action }) => action === 'tool.run')).toMatchObject({
      plugin_id: `server:mcp:${id}`,
      plugin_version: expect.stringMatching(/^[\da-f]{64}$/),
      outcome: 'success',
    });
  });

  test('an image reaches an MCP client as an image', async () => {
    const { content } = await overMcp(ann, 'server_mcp_http_http_get-tiny-image');
    expect(content[1]).toEqual({
      type: 'image',
      mimeType: 'image/png',
      data: expect.stringMatching(/^iVBOR/),
    });
  });

  test('a local server is confined, and its keys are scrubbed', async () => {
    const env = JSON.parse(await use(ann, 'server:mcp:stdio', 'stdio_get-env'));
    expect(env).toMatchObject({ API_KEY: '[redacted]' });
    expect(env).not.toHaveProperty('PENSTOCK_ADMIN_PASSWORD');

    const { url, requests } = await startHttpStandIn();
    await use(ann, 'server:mcp:stdio', 'stdio_gzip-file-as-resource', { data: url });
    expect(requests).toEqual([]);
    expect((await penstock.audit({ action: 'tool.run' })).at(-1)).toMatchObject({
      outcome: 'failure',
      detail: { connections: [{ host: '127.0.0.1', allowed: false }] },
    });
  });

  test('a local server that cannot start says why', async () => {
    const script = `require('fs').readdirSync(${JSON.stringify(penstock.dataDir)})`;
    const form = { type: 'mcp', command: 'node', args: ['-e', script], info: { id: 'tried' } };
    expect(await penstock.admin.request('POST', `${SERVERS}/verify`, form)).toMatchObject({
      status: 400,
      body: { detail: expect.stringMatching(/ended with status 1.*EACCES/s) },
    });
    expect(
      await penstock.audit({ plugin_id: 'server:mcp:tried', action: 'tool_server.list' }),
    ).toMatchObject([{ outcome: 'failure', detail: { target: 'node' } }]);
  });
});

describe('an OpenAPI server', async () => {
  const parameters = [
    { name: 'label', in: 'query', schema: { type: 'array', items: { type: 'string' } } },
  ];
  const paths: Record<string, object> = {
    '/tickets': {
      get: { operationId: 'list_tickets', parameters },
      post: { operationId: 'add_ticket' },
    },
    '/tickets/{id}': { delete: { operationId: 'delete_ticket' } },
  };
  let isDown = false;
  const api = await startHttpStandIn(({ url, headers }, response) => {
    if (isDown) return response.writeHead(503).end();
    return response.end(
      url.startsWith('/openapi.json')
        ? JSON.stringify({ openapi: '3.1.0', paths })
        : `${url} ${headers.authorization}`,
    );
  });
  const desk = {
    id: 'desk',
    url: api.url,
    path: 'openapi.json',
    auth_type: 'bearer',
    key: 'the-desk-key',
  };
  const writes = () => api.requests.filter(({ method }) => method !== 'GET');

  test('is called with its key, which nobody reads back', async () => {
    const saved = await connect({ ...desk, headers: { 'X-Team': 'blue' } });
    expect(saved.TOOL_SERVER_CONNECTIONS).toMatchObject([
      { key: '********', headers: { 'X-Team': '********' } },
    ]);
    expect(await penstock.admin.post(SERVERS, await penstock.admin.get(SERVERS))).toEqual(saved);

    expect(await use(ann, 'server:desk', 'list_tickets', { label: ['a', 'b'] })).toBe(
      '/tickets?label=a&label=b Bearer [redacted]',
    );
    expect(api.requests.at(-1)!.headers).toMatchObject({
      authorization: 'Bearer the-desk-key',
      'x-team': 'blue',
    });
    expect(JSON.stringify([await penstock.audit(), penstock.logs()])).not.toContain(desk.key);
    await expect(connect({ ...desk, url: `${api.url}/moved`, key: '********' })).rejects.toThrow(
      'send its secrets again',
    );
  });

  test("that takes a key in its spec's address gets it, and nobody reads it back", async () => {
    const saved = await connect({ ...desk, key: '', path: 'openapi.json?api_key=in-the-path' });
    const again = await penstock.admin.post(SERVERS, saved);
    await penstock.admin.post(`${SERVERS}/refresh`, { id: 'server:desk' });

    expect(api.requests.at(-1)!.url).toBe('/openapi.json?api_key=in-the-path');
    expect(JSON.stringify([saved, again])).not.toContain('in-the-path');
    await expect(
      connect({ ...desk, url: `${api.url}/moved`, path: 'openapi.json?api_key=********' }),
    ).rejects.toThrow('send its secrets again');
  });

  test("gets neither a caller's cookie nor their session, when it is checked or called", async () => {
    const { admin, anonymous } = penstock;
    const browser = { cookie: `penstock_session=${admin.token}; other=crumb`, origin: admin.url };
    const mcp = await McpStandIn.start({ echo: () => 'heard' });
    const servers = [
      { id: 'open', url: api.url },
      { id: 'wiki', type: 'mcp', url: mcp.url },
    ];
    const post = async (path: string, body: object) =>
      expect((await anonymous.request('POST', path, body, browser)).status).toBe(200);
    const start = api.requests.length;

    for (const server of servers)
      await post(`${SERVERS}/verify`, { ...server, auth_type: 'bearer' });
    await connect(...servers);
    penstock.model.script(callTools({ name: 'list_tickets' }, { name: 'wiki_echo' }), say('Done'));
    await post('/api/chat/completions', {
      model: 'scripted',
      tool_ids: ['server:open', 'server:mcp:wiki'],
      messages: [{ role: 'user', content: 'Go' }],
    });

    expect(results()).toEqual(['/tickets undefined', 'heard']);
    const heard = [...api.requests.slice(start), ...mcp.http.requests];
    expect(heard.filter(({ headers }) => headers.cookie ?? headers.authorization)).toEqual([]);
    expect(JSON.stringify(heard)).not.toContain(admin.token);
  });

  test.each([
    [{ path: api.url.replace('//', '//me:password@') }, 'without credentials'],
    [{ auth_type: 'session' }, 'never sent to a server'],
    [{ url: 'file:///spec.json' }, 'url'],
    [{ headers: { 'X-A': 'a\nb' } }, 'headers'],
    [{ policy: { egress: ['not a grant'] } }, 'egress'],
  ])('with %j is refused', (fields, message) =>
    expect(connect({ ...desk, ...fields })).rejects.toThrow(message),
  );

  test('serves those to whom it is granted, and a change counts in mid-turn on every replica', async () => {
    const access_grants = [{ principal_type: 'user', principal_id: ann.id, permission: 'read' }];
    await connect({ ...desk, config: { access_grants } });
    expect(await ann.get('/api/v1/tools/')).toMatchObject([{ id: 'server:desk', name: 'desk' }]);
    expect(await bob.get('/api/v1/tools/')).toEqual([]);
    await expect(use(bob, 'server:desk', 'list_tickets')).rejects.toMatchObject({ status: 403 });

    const thinking = gate();
    penstock.model.reset();
    penstock.model.script(
      async () => (await thinking(undefined!), callTools({ name: 'add_ticket', arguments: {} })),
      say('Done'),
    );
    const turn = ann.on(1).begin('Go', { tool_ids: ['server:desk'] });
    await thinking.reached;
    await connect({ ...desk, config: { access_grants: [] } });
    thinking.open();
    await turn.ended;
    expect(await penstock.lastTurn()).toContain('tool.run:add_ticket denied');
    expect(writes()).toEqual([]);
  });

  test('offers the operations that were chosen, and asks before a write', async () => {
    await connect({
      ...desk,
      config: { function_name_filter_list: '*ticket*, !delete_*, typo', confirm_writes: true },
    });
    expect((await status()).problems).toMatchObject([{ name: 'typo' }]);
    expect(await use(ann, 'server:desk', 'list_tickets')).toContain('/tickets');
    expect(offered()).toEqual(['list_tickets', 'add_ticket']);
    expect(await use(ann, 'server:desk', 'add_ticket')).toContain('did not confirm');
    expect(writes()).toEqual([]);

    penstock.model.script(callTools({ name: 'add_ticket', arguments: {} }), say('Done'));
    await answer(ann, ann.begin('Go', { tool_ids: ['server:desk'], include_events: true }), true);
    expect(writes()).toHaveLength(1);
  });

  test('is not sent a number that JSON would round', async () => {
    await connect(desk);
    expect(await use(ann, 'server:desk', 'delete_ticket', '{"id": 9007199254740993}')).toContain(
      'as a string',
    );
    expect(await overMcp(ann, 'server_desk_add_ticket', '{"id": 9007199254740993}')).toMatchObject({
      content: [{ text: expect.stringContaining('as a string') }],
    });
  });

  test('keeps its tools while its spec is down, and one that never listed any does not stop a model', async () => {
    await connect(desk);
    paths['/new'] = { get: { operationId: 'added' } };
    await penstock.admin.post(`${SERVERS}/refresh`, { id: 'server:desk' });
    isDown = true;
    await penstock.admin.post(`${SERVERS}/refresh`, { id: 'server:desk' });
    expect(await status()).toMatchObject({
      state: 'failing',
      error: expect.stringContaining('503'),
    });
    expect(await use(ann.on(1), 'server:desk', 'added')).toContain('HTTP 503');

    await connect({ ...desk, id: 'down' });
    await expect(use(ann, 'server:down', 'added')).rejects.toThrow('has not listed its tools');
    penstock.model.reset();
    const preset = await penstock.addPreset({ meta: { toolIds: ['server:down'] } });
    expect((await ann.chat('Hello', { model: preset })).text).toBe('Hello');
  });
});

describe('an MCP server', () => {
  const whoami = ({ headers, session }: McpCall) =>
    `${headers.authorization?.slice(-3)} ${session}`;

  test('with long names is offered under short ones, which map back', async () => {
    const [id, stem] = ['s'.repeat(40), 't'.repeat(34)];
    const server = await McpStandIn.start({ [`${stem}1`]: () => 'one', [`${stem}2`]: () => 'two' });
    await connect({ id, type: 'mcp', url: server.url });
    await ann.chat('Go', { tool_ids: [`server:mcp:${id}`] });
    const names = offered();
    expect(names.map(({ length }) => length <= 64)).toEqual([true, true]);
    expect(await use(ann, `server:mcp:${id}`, names[1]!)).toBe('two');
  });

  test('that takes its key in the URL gets it, and nobody reads it back', async () => {
    const server = await McpStandIn.start({ where: ({ url }) => url });
    const saved = await connect({ id: 'q', type: 'mcp', url: `${server.url}?apiKey=in-the-url` });
    expect(JSON.stringify(await penstock.admin.post(SERVERS, saved))).not.toContain('in-the-url');
    expect(await use(ann, 'server:mcp:q', 'q_where')).toBe('/mcp?apiKey=[redacted]');
  });

  test("that takes another's id is not offered with the other's tools, on any replica", async () => {
    const [first, second] = [
      await McpStandIn.start({ old: () => '' }),
      await McpStandIn.start({ new: () => '' }),
    ];
    for (const [{ url }, name] of [
      [first, 'c_old'],
      [second, 'c_new'],
    ] as const) {
      await connect({ id: 'c', type: 'mcp', url });
      await ann.on(1).chat('Go', { tool_ids: ['server:mcp:c'] });
      expect(offered()).toEqual([name]);
    }
  });

  test('that changes its tools has them offered in the next turn, and is told of Stop', async () => {
    const server: McpStandIn = await McpStandIn.start({
      grow: (call) => {
        server.tools.wait = () => new Promise(() => {});
        call.notify('notifications/tools/list_changed');
        return 'grown';
      },
    });
    await connect({ id: 'm', type: 'mcp', url: server.url });
    await use(ann, 'server:mcp:m', 'm_grow');

    penstock.model.reset();
    penstock.model.always(callTools({ name: 'm_wait', arguments: {} }));
    const turn = ann.on(1).begin('Go', { tool_ids: ['server:mcp:m'], include_events: true });
    await expect.poll(() => server.heard('tools/call').length === 2 && turn.id).toBeTruthy();
    await ann.post(`/api/v1/turns/${turn.id}/stop`);
    await turn.ended;
    await expect.poll(() => server.heard('notifications/cancelled')).toHaveLength(1);
    expect(penstock.model.requests).toHaveLength(1);
    expect(await penstock.lastTurn()).toContain('tool.run:m_wait cancelled');
  });

  test("gets each caller's sign-on token if it is set to, and another gets none", async () => {
    const [trusted, other] = [
      await McpStandIn.start({ whoami }),
      await McpStandIn.start({ whoami }),
    ];
    await connect(
      { id: 'a', type: 'mcp', url: trusted.url, auth_type: 'system_oauth' },
      { id: 'b', type: 'mcp', url: other.url },
    );
    for (const name of ['carol', 'dave']) {
      identityProvider.people.set((identityProvider.subject = name), {
        email: `${name}@example.com`,
        email_verified: true,
      });
      const { jar } = await browse(
        `${penstock.admin.url}/oauth/oidc/login?next=/end`,
        `${penstock.admin.url}/end`,
      );
      const user = penstock.withToken(jar.get('penstock_session')!);
      expect((await use(user, 'server:mcp:a', 'a_whoami')).slice(0, 3)).toBe(
        identityProvider.accessTokens.at(-1)!.slice(-3),
      );
      expect(await use(user, 'server:mcp:b', 'b_whoami')).toContain('undefined');
    }
    expect(trusted.sessions.size).toBe(2);
    await expect(use(ann, 'server:mcp:a', 'a_whoami')).rejects.toThrow('single sign-on');
  });

  test("with a sign-in of its own gets each user's token, renewed once when it is refused", async () => {
    const valid = new Set<string>();
    const grants = new Map<string, string | null>();
    let [registrations, issued] = [0, 0];
    const server = await McpStandIn.start({ whoami });
    const { url: origin } = server.http;
    server.guard = ({ url, headers, body }, response) => {
      const json = (value: object, code = 200) =>
        response.writeHead(code, { 'content-type': 'application/json' }).end(JSON.stringify(value));
      const { pathname, searchParams: query } = new URL(url, origin);
      if (pathname === '/mcp') return valid.has(headers.authorization!) || json({}, 401);
      if (pathname.includes('protected-resource'))
        return json({ resource: server.url, authorization_servers: [origin] });
      if (pathname === '/register')
        return json({ ...JSON.parse(body.toString()), client_id: `c${++registrations}` });
      if (pathname === '/authorize') {
        const code = randomUUID();
        grants.set(code, query.get('code_challenge'));
        return response
          .writeHead(302, {
            location: `${query.get('redirect_uri')}?code=${code}&state=${query.get('state')}`,
          })
          .end();
      }
      if (pathname !== '/token') {
        return json({
          issuer: origin,
          authorization_endpoint: `${origin}/authorize`,
          token_endpoint: `${origin}/token`,
          registration_endpoint: `${origin}/register`,
          response_types_supported: ['code'],
          code_challenge_methods_supported: ['S256'],
        });
      }
      const form = new URLSearchParams(body.toString());
      const [grant, verifier] = [
        form.get('code') ?? form.get('refresh_token')!,
        form.get('code_verifier'),
      ];
      const isProven =
        grants.get(grant) ===
        (verifier && createHash('sha256').update(verifier).digest('base64url'));
      if (!grants.delete(grant) || !isProven) return json({ error: 'invalid_grant' }, 400);
      const [access_token, refresh_token] = [`${randomUUID()}-t0${++issued}`, randomUUID()];
      valid.add(`Bearer ${access_token}`);
      grants.set(refresh_token, null);
      return json({ access_token, refresh_token, token_type: 'Bearer', expires_in: 3600 });
    };
    await connect({ id: 'o', type: 'mcp', url: server.url, auth_type: 'oauth_2.1' });
    const ask = async (user: Client) => use(user, 'server:mcp:o', 'o_whoami');
    const signIn = ({ url, token }: Client, stopAt = '/end') =>
      browse(
        `${url}/oauth/clients/mcp:o/authorize?next=/end`,
        url + stopAt,
        new Map([['penstock_session', token]]),
      );

    await expect(ask(ann)).rejects.toThrow('sign in, at /oauth/clients/mcp:o/authorize');
    const { url: callback } = await signIn(ann, '/oauth/clients/mcp:o/callback');
    expect((await browse(callback, 'nowhere')).text).toContain('another browser');
    await signIn(ann);
    await signIn(bob);
    expect(await bob.get('/api/v1/tools/')).toMatchObject([{ authenticated: true }]);
    expect([await ask(ann), await ask(bob.on(1))]).toEqual([
      expect.stringMatching(/^t01 /),
      expect.stringMatching(/^t02 /),
    ]);
    expect(registrations).toBe(1);

    valid.clear();
    expect(await ask(ann)).toContain('will be renewed');
    penstock.model.reset();
    await Promise.all(
      [ann, ann.on(1), ann].map((user) => user.chat('Go', { tool_ids: ['server:mcp:o'] })),
    );
    expect(await ask(ann)).toMatch(/^t03 /);

    await bob.delete('/oauth/clients/mcp:o');
    await expect(ask(bob.on(1))).rejects.toThrow('sign in');

    const leaver = await penstock.addUser();
    await signIn(leaver);
    await penstock.admin.post(`/api/v1/users/${leaver.id}/update`, { is_active: false });
    await penstock.admin.post(`/api/v1/users/${leaver.id}/update`, { is_active: true });
    await expect(ask(await penstock.signIn(leaver))).rejects.toThrow('sign in');
  });
});
