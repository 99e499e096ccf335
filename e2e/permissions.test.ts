import { type Client, gate, MODEL, say, usePenstock } from '@penstock/testing';
import { beforeAll, describe, expect, test } from 'vitest';

const penstock = usePenstock({
  replicas: 2,
  settings: {
    PENSTOCK_TRUSTED_PROXIES: '127.0.0.1, 10.0.0.0/8',
    PENSTOCK_USER_TURNS_PER_MINUTE: '8',
    PENSTOCK_USER_CONCURRENT_TURNS: '2',
  },
});

const KEYS = '/api/v1/auths/api_keys';
const SETTINGS = '/api/v1/users/user/settings';
let model: string;
beforeAll(async () => void (model = await penstock.addPreset()));

const keyOf = async (owner: Client, form: object = {}) =>
  penstock.withToken((await owner.post(KEYS, { name: 'A key', ...form })).api_key);
const ask = (client: Client, headers = {}, fields = {}) =>
  client.request(
    'POST',
    '/v1/chat/completions',
    { model, messages: [{ role: 'user', content: 'Hi' }], ...fields },
    headers,
  );
const statusOf = async (...request: Parameters<typeof ask>) => (await ask(...request)).status;
const lastRecord = async (action: string) => (await penstock.audit({ action })).at(-1);

describe('every route', () => {
  const MEMBERS = ['admin', 'author', 'user'];
  const ACCOUNTS = [
    ...MEMBERS,
    'auditor',
    'pending',
    'chat key',
    'manage key',
    'audit key',
    'delegate key',
  ];
  const ADMINS = ['admin', 'manage key'];
  const AUTHORS = [...ADMINS, 'author'];
  const USERS = [...MEMBERS, 'manage key', 'delegate key'];
  const PLUGIN = '/api/v1/(tools|functions)';

  /** The first row that matches a route says who gets past the guard. A new route needs a row. */
  const TABLE: [routes: string, callers: string[]][] = [
    [
      'GET /(health|ready|api/config|oauth/oidc/.*)|POST /api/v1/auths/sign(in|up)',
      [...ACCOUNTS, 'nobody'],
    ],
    ['GET /oauth/clients/.*/callback', [...ACCOUNTS, 'nobody']],
    ['.* /oauth/clients/.*', [...MEMBERS, 'auditor']],
    ['.* /api/v1/configs/tool_servers.*', ADMINS],
    ['.* /api/v1/auths(/signout)?', ACCOUNTS],
    [
      '.* /api/v1/auths/(api_keys?.*|update/password)|GET /api/v1/turns/{turn}',
      [...MEMBERS, 'auditor'],
    ],
    ['GET /api/v1/audit.*', ['admin', 'auditor', 'audit key']],
    [
      '.* (/v1|/api/chat|/api/v1/chat|/api/v1/turns)/.*|GET /api(/v1)?/models|.* /mcp',
      [...MEMBERS, 'chat key', 'delegate key'],
    ],
    ['GET /api/v1/(groups|principals|users/{id})|.* /api/v1/users/user/.*', USERS],
    [
      '.* /api/v1/(users|groups|pipelines|workers|tasks|auths/add|audit/replay).*|.* /openai/.*',
      ADMINS,
    ],
    ['.* /api/v1/(knowledge/reindex|retrieval/embedding.*|builtins/.*)', ADMINS],
    ['.* /api/v1/(knowledge|retrieval|memories|notes|builtins).*', USERS],
    ['.* /api/v1/(models/(create|import|export)|chats/list/user/.*)', ADMINS],
    [`.* ${PLUGIN}/(export|id/{id}/(toggle/global|policy(/choices)?|egress|lock))`, ADMINS],
    [`.* ${PLUGIN}/id/{id}/(kill|revive|owner|sbom|versions/{version}/(approve|reject))`, ADMINS],
    [
      `.* ${PLUGIN}/(create|check|id/{id}/(update|builds|versions.*))|GET /api/v1/governance/queue`,
      AUTHORS,
    ],
    ['.* /api/v1/(governance/.*|imports)', ADMINS],
    [`.* ${PLUGIN}.*|.* /api/v1/(chats|files|models).*`, USERS],
  ];

  test('admits those whom the table names, and nobody else', async () => {
    const callers: Record<string, Client> = { nobody: penstock.anonymous };
    for (const role of [...MEMBERS, 'auditor', 'pending'])
      callers[role] = await penstock.addUser({ role });
    for (const scope of ['chat', 'manage', 'audit', 'delegate']) {
      const scopes = scope === 'delegate' ? [scope, 'manage'] : [scope];
      callers[`${scope} key`] = await keyOf(penstock.admin, { scopes });
    }
    const { paths } = await penstock.anonymous.get<{ paths: object[] }>('/openapi.json');
    const routes = Object.entries(paths).flatMap(([path, methods]) =>
      Object.keys(methods).map((method) => `${method.toUpperCase()} ${path}`),
    );

    const isAdmitted = async (route: string, caller: Client) => {
      const [method, path] = route.split(' ') as [string, string];
      const client =
        path.endsWith('signout') && caller.password ? await penstock.signIn(caller) : caller;
      const { status, body } = await client.request(method, path.replace(/{.*?}/g, 'none'));
      // A route that declares no permission answers everyone with 500.
      expect(status, route).not.toBe(500);
      return (
        status !== 401 || !/^(Not permitted|Send a token|The token|This account)/.test(body.detail)
      );
    };
    const [found, expected] = [{}, {}] as [Record<string, unknown>, Record<string, unknown>];
    for (const route of routes) {
      const admitted = await Promise.all(
        Object.entries(callers).map(async ([name, caller]) =>
          (await isAdmitted(route, caller)) ? name : [],
        ),
      );
      found[route] = admitted.flat().toSorted().join();
      const row = TABLE.find(([pattern]) => new RegExp(`^(${pattern})$`).test(route));
      expected[route] = row?.[1].toSorted().join();
    }

    expect(routes).toContain('POST /api/v1/functions/id/{id}/valves/user/update');
    expect(found).toEqual(expected);
  }, 180_000);

  test('sees a new role at once, on a replica that remembers the old one', async () => {
    const user = await penstock.addUser();
    const become = (role: string) =>
      penstock.admin.post(`/api/v1/users/${user.id}/update`, { role });
    expect([await statusOf(user.on(1)), await statusOf(user.on(1))]).toEqual([200, 200]);
    await become('auditor');
    expect(await statusOf(user.on(1))).toBe(401);
    await become('author');
    expect(await statusOf(user.on(1))).toBe(200);
  });
});

describe('API keys', () => {
  test('are listed without their secrets, and revoked one by one, by their owner or an administrator', async () => {
    const [user, other] = [await penstock.addUser(), await penstock.addUser()];
    const [first, second] = [await keyOf(user), await keyOf(user)];
    await user.post('/api/v1/auths/api_key');
    await user.delete('/api/v1/auths/api_key');
    const keys = await user.get(KEYS);
    expect(keys).toMatchObject([{ scopes: ['chat'], expires_at: null }, { name: 'A key' }]);
    expect(JSON.stringify(keys)).not.toContain(first.token);
    expect(await penstock.admin.get(`/api/v1/users/api_keys?query=${user.email}`)).toEqual({
      items: expect.arrayContaining(keys.map((key: object) => ({ ...key, email: user.email }))),
      total: 2,
    });

    expect((await other.request('DELETE', `${KEYS}/${keys[0].id}`)).status).toBe(404);
    await user.delete(`${KEYS}/${keys[0].id}`);
    expect([await statusOf(first), await statusOf(second)]).toEqual([401, 200]);
    await penstock.admin.delete(`/api/v1/users/${user.id}/api_keys/${keys[1].id}`);
    expect(await statusOf(second)).toBe(401);
  });

  test('expire', async () => {
    const now = Math.floor(Date.now() / 1000);
    await expect(keyOf(penstock.admin, { expires_at: now - 1 })).rejects.toThrow('future');
    expect(await statusOf(await keyOf(penstock.admin, { expires_at: now + 3600 }))).toBe(200);
    const key = await keyOf(penstock.admin, { expires_at: Math.ceil(Date.now() / 1000) + 3 });
    await expect
      .poll(async () => (await key.request('GET', '/v1/models')).status, {
        timeout: 20_000,
        interval: 250,
      })
      .toBe(401);
  });

  test('end with their deactivated user, as sign-ins do, and for good', async () => {
    const user = await penstock.addUser();
    const key = (await keyOf(user)).on(1);
    const setActive = (is_active: boolean, { id } = user) =>
      penstock.admin.post(`/api/v1/users/${id}/update`, { is_active });
    expect([await statusOf(key), await statusOf(key)]).toEqual([200, 200]);

    await setActive(false);
    expect([await statusOf(key), await statusOf(user)]).toEqual([401, 401]);
    await expect(penstock.signIn(user)).rejects.toThrow('400');
    await setActive(true);
    expect([await statusOf(key), await statusOf(user)]).toEqual([401, 401]);
    expect(await statusOf(await penstock.signIn(user))).toBe(200);
  });
});

describe('a delegate key', () => {
  const naming = (email: string) => ({
    'X-OpenWebUI-User-Email': email,
    'X-OpenWebUI-User-Name': 'Jo%C3%A3o',
    'X-OpenWebUI-User-Role': 'admin',
  });

  test("has the named user's access, never an administrator's, and both are audited", async () => {
    const { admin } = penstock;
    const key = await keyOf(admin, { scopes: ['delegate'] });
    const user = await penstock.addUser();
    const theirs = { model: await penstock.addPreset({ access: { users: [user] } }) };

    const { body } = await ask(key, naming(user.email.toUpperCase()), theirs);
    expect((await penstock.audit({ turn_id: body.id }))[0].actor).toMatchObject({
      id: user.id,
      role: 'user',
      auth: 'api_key',
      delegate: { id: admin.id, email: admin.email },
    });
    expect(await statusOf(key, naming('newcomer@example.com'), theirs)).toBe(400);
    expect(await statusOf(key, naming(admin.email), { model: MODEL })).toBe(400);
    expect(await statusOf(key, {}, { model: MODEL })).toBe(400);
    expect((await admin.get('/api/v1/users/?query=newcomer')).users).toMatchObject([
      { name: 'João', role: 'user' },
    ]);

    await admin.post(`/api/v1/users/${user.id}/update`, { is_active: false });
    expect(await statusOf(key, naming(user.email), theirs)).toBe(401);
  });

  test("is an administrator's to make and to keep, and no other key may name a user", async () => {
    const owner = await penstock.addUser({ role: 'admin' });
    const key = await keyOf(owner, { scopes: ['delegate'] });
    expect(await statusOf(key, naming('no address'))).toBe(400);
    expect(await statusOf(await keyOf(owner), naming(owner.email))).toBe(401);

    await penstock.admin.post(`/api/v1/users/${owner.id}/update`, { role: 'user' });
    expect(await statusOf(key, naming(owner.email))).toBe(401);
    await expect(keyOf(owner, { scopes: ['delegate'] })).rejects.toThrow('403');
  });
});

describe('a browser', () => {
  const signIn = (user: Client, headers = {}, password = user.password, replica = 0) =>
    penstock.anonymous
      .on(replica)
      .request('POST', '/api/v1/auths/signin', { email: user.email, password }, headers);

  test("has a cookie that counts only from Penstock's pages, and is audited like a key", async () => {
    const user = await penstock.addUser();
    const elsewhere = { origin: 'https://elsewhere.example' };
    expect((await signIn(user, elsewhere)).headers.get('set-cookie')).toBeNull();
    const given = (await signIn(user, { 'x-forwarded-proto': 'https' })).headers.get('set-cookie')!;
    expect(given).toMatch(/HttpOnly; Secure; SameSite=Lax/);
    const send = async (method: string, path: string, headers: object) => {
      const all = { cookie: given.split(';')[0]!, ...headers };
      return (
        await penstock.anonymous.request(method, path, method === 'POST' ? {} : undefined, all)
      ).status;
    };

    for (const forged of [{}, elsewhere, { origin: 'null' }, { 'sec-fetch-site': 'same-site' }]) {
      expect(await send('POST', `${SETTINGS}/update`, forged)).toBe(403);
      expect(await send('GET', '/api/v1/auths/signout', forged)).toBe(403);
    }
    expect(await send('POST', `${SETTINGS}/update`, { origin: user.url })).toBe(200);
    const { actor } = await lastRecord('settings.update');
    await (await keyOf(user, { scopes: ['manage'] })).post(`${SETTINGS}/update`, {});
    expect(actor).toMatchObject({ id: user.id, auth: 'session' });
    expect((await lastRecord('settings.update')).actor).toMatchObject({
      ...actor,
      auth: 'api_key',
    });
    expect(await send('POST', '/api/v1/auths/signout', { 'sec-fetch-site': 'same-origin' })).toBe(
      200,
    );
    expect(await send('GET', SETTINGS, {})).toBe(401);
  });

  test('is known by the address that the trusted proxies saw', async () => {
    await signIn(penstock.admin, { 'x-forwarded-for': '192.0.2.1, 198.51.100.7, 10.1.2.3' });
    expect((await lastRecord('auth.signin')).actor.ip).toBe('198.51.100.7');
  });

  test('is throttled for its guesses on all replicas together', async () => {
    const user = await penstock.addUser();
    const guesses = await Promise.all(
      Array.from({ length: 18 }, (_, at) => signIn(user, {}, 'no', at % 2)),
    );
    expect(guesses.filter(({ status }) => status === 429)).toHaveLength(3);
  });
});

describe('limits count across replicas', () => {
  test('turns per minute, of a key and of its user', async () => {
    const user = await penstock.addUser();
    const key = await keyOf(user, { turns_per_minute: 1 });
    expect(await statusOf(key)).toBe(200);
    const { status, headers } = await ask(key.on(1));
    expect(status).toBe(429);
    expect(Number(headers.get('retry-after'))).toBeGreaterThan(1);
    expect(await lastRecord('limit.refuse')).toMatchObject({
      outcome: 'denied',
      actor: { id: user.id },
      detail: { of: 'key', limit: 'turns_per_minute' },
    });

    for (let turn = 3; turn <= 8; turn++) expect(await statusOf(user.on(turn % 2))).toBe(200);
    expect((await ask(user)).body.detail).toContain('8 turns per minute');
  });

  test('turns at once, until one ends', async () => {
    const user = await penstock.addUser();
    const key = await keyOf(user, { concurrent_turns: 1 });
    const [first, second] = [gate(), gate()];
    penstock.model.script(say(first, 'one'), say(second, 'two'));

    const running = [statusOf(key)];
    await first.reached;
    expect((await ask(key.on(1))).body.detail).toContain('key is at the limit of 1');
    running.push(statusOf(user.on(1)));
    await second.reached;
    const refused = await ask(user);
    expect([refused.status, refused.headers.get('retry-after')]).toEqual([429, '1']);

    first.open();
    second.open();
    expect(await Promise.all(running)).toEqual([200, 200]);
    expect(await statusOf(key)).toBe(200);
  });

  test.runIf(penstock.topology === 'cluster')('or on each, while Redis is away', async () => {
    const key = await keyOf(await penstock.addUser(), { turns_per_minute: 1 });
    await penstock.stop('redis');
    expect([await statusOf(key), await statusOf(key)]).toEqual([200, 429]);
  });
});
