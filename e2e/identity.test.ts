import { usePenstock } from '@penstock/testing';
import { describe, expect, test } from 'vitest';

const penstock = usePenstock({ settings: { PENSTOCK_MAX_REQUEST_MB: '1' } });

const signIn = (email: string, password: string) =>
  penstock.anonymous.request('POST', '/api/v1/auths/signin', { email, password });
const statusOf = async (token: string) =>
  (await penstock.withToken(token).request('GET', '/api/v1/tools/')).status;

describe('signing in', () => {
  test('a failure, a success and a sign-out are audited, without secrets', async () => {
    const user = await penstock.addUser();

    expect((await signIn(user.email, 'a wrong guess')).status).toBe(400);
    const { body: session } = await signIn(` ${user.email.toUpperCase()}`, user.password);
    expect(session).toMatchObject({ id: user.id, role: 'user', token_type: 'Bearer' });
    expect(session.expires_at).toBeGreaterThan(Date.now() / 1000);
    await penstock.withToken(session.token).post('/api/v1/auths/signout');

    expect(await statusOf(session.token)).toBe(401);
    expect(await statusOf(user.token)).toBe(200);
    const records = (await penstock.audit()).slice(-3);
    expect(records).toMatchObject([
      { action: 'auth.signin', outcome: 'failure', detail: { email: user.email, ip: '127.0.0.1' } },
      { action: 'auth.signin', outcome: 'success', actor: { id: user.id, ip: '127.0.0.1' } },
      { action: 'auth.signout', outcome: 'success', actor: { id: user.id } },
    ]);
    for (const secret of ['a wrong guess', user.password, session.token]) {
      expect(JSON.stringify(records)).not.toContain(secret);
    }
  });

  test('repeated failures are throttled, even when they come all at once', async () => {
    const user = await penstock.addUser();

    const guesses = await Promise.all(Array.from({ length: 20 }, () => signIn(user.email, 'no')));

    expect(guesses.filter(({ status }) => status === 400)).toHaveLength(15);
    const { status, headers } = await signIn(user.email, user.password);
    expect(status).toBe(429);
    expect(Number(headers.get('retry-after'))).toBeGreaterThan(0);
  });

  test('a new password ends the other sessions', async () => {
    const user = await penstock.addUser();
    const other = await penstock.signIn(user);

    const form = { password: user.password, new_password: 'a better one' };
    await user.post('/api/v1/auths/update/password', form);

    expect([await statusOf(user.token), await statusOf(other.token)]).toEqual([200, 401]);
    expect((await signIn(user.email, user.password)).status).toBe(400);
    expect((await signIn(user.email, 'a better one')).status).toBe(200);
  });

  test('sign-up is closed', async () => {
    const form = { name: 'New', email: 'new@example.com', password: 'a password' };
    const { status } = await penstock.anonymous.request('POST', '/api/v1/auths/signup', form);
    expect(status).toBe(403);
  });
});

describe('API keys', () => {
  test('a key is shown once, and works until it is replaced or deleted', async () => {
    const user = await penstock.addUser();
    expect((await user.request('GET', '/api/v1/auths/api_key')).status).toBe(404);

    const { api_key: first } = await user.post('/api/v1/auths/api_key');
    expect(await penstock.withToken(first).get('/api/v1/auths/')).toMatchObject({ id: user.id });
    expect(await user.get('/api/v1/auths/api_key')).toEqual({
      api_key: `sk-...${first.slice(-4)}`,
    });

    const { api_key: second } = await user.post('/api/v1/auths/api_key');
    expect([await statusOf(first), await statusOf(second)]).toEqual([401, 200]);
    await user.delete('/api/v1/auths/api_key');
    expect(await statusOf(second)).toBe(401);
  });

  test('a key and a session leave the same record, but for how they signed in', async () => {
    const user = await penstock.addUser();
    const { api_key } = await user.post('/api/v1/auths/api_key');

    await user.post('/api/v1/users/user/settings/update', { ui: { theme: 'dark' } });
    const settings = await penstock
      .withToken(api_key)
      .post('/api/v1/users/user/settings/update', { ui: { models: ['a'] } });

    expect(settings).toEqual({ ui: { theme: 'dark', models: ['a'] } });
    const [bySession, byKey] = await penstock.audit({ action: 'settings.update' });
    expect(bySession.actor).toMatchObject({ id: user.id, auth: 'session' });
    expect(byKey.actor).toEqual({
      ...bySession.actor,
      auth: 'api_key',
      key_id: expect.any(String),
    });
  });
});

describe('users and roles', () => {
  test('a pending user can do nothing until approved, and a deleted one nothing again', async () => {
    const user = await penstock.addUser({ role: 'pending' });
    expect(await statusOf(user.token)).toBe(401);
    await penstock.admin.post(`/api/v1/users/${user.id}/update`, { role: 'user' });
    expect(await statusOf(user.token)).toBe(200);
    await penstock.admin.delete(`/api/v1/users/${user.id}`);
    expect(await statusOf(user.token)).toBe(401);
  });

  test('a user cannot administer, and each try is audited', async () => {
    const user = await penstock.addUser();
    const routes = [
      ['GET', '/api/v1/users/'],
      ['POST', `/api/v1/users/${user.id}/update`],
      ['POST', '/api/v1/auths/add'],
      ['POST', '/api/v1/groups/create'],
      ['POST', '/api/v1/tools/create'],
      ['POST', '/api/v1/functions/id/welcome/update'],
      ['POST', '/api/v1/functions/id/welcome/policy'],
      ['POST', '/api/v1/models/create'],
      ['GET', '/openai/config'],
      ['GET', '/api/v1/audit'],
    ] as const;

    for (const [method, path] of routes) {
      expect([path, (await user.request(method, path)).status]).toEqual([path, 401]);
    }
    const denials = await penstock.audit({ action: 'admin.access' });
    expect(denials.filter(({ actor }) => actor.id === user.id)).toHaveLength(routes.length);
  });

  test('the last administrator stays, and an address is taken once', async () => {
    const { admin } = penstock;
    const demotion = await admin.request('POST', `/api/v1/users/${admin.id}/update`, {
      role: 'user',
    });
    expect(demotion.status).toBe(403);
    expect((await admin.request('DELETE', `/api/v1/users/${admin.id}`)).status).toBe(403);
    await expect(penstock.addUser({ email: admin.email.toUpperCase() })).rejects.toThrow('400');
  });

  test('a search takes its text literally', async () => {
    const { id } = await penstock.addUser({ name: '100% Ação' });
    const found = await penstock.admin.get('/api/v1/users/?query=%25');
    expect(found).toMatchObject({ total: 1, users: [{ id, name: '100% Ação' }] });
  });

  test('the whole list has the records that its pages have', async () => {
    const { admin } = penstock;
    await penstock.addGroup(await penstock.addUser());
    const { users, total } = await admin.get('/api/v1/users/');
    const all = await admin.get('/api/v1/users/all');
    expect({ ...all, users: all.users.slice(0, 30) }).toEqual({ users, total });
  });
});

test('members come and go, and see only their own groups', async () => {
  const [first, second] = [await penstock.addUser(), await penstock.addUser()];
  const { id } = await penstock.addGroup(first);
  const group = `/api/v1/groups/id/${id}`;
  expect(await first.get('/api/v1/groups/')).toMatchObject([{ id, member_count: 1 }]);
  expect(await second.get('/api/v1/groups/')).toEqual([]);

  await penstock.admin.post(`${group}/users/add`, { user_ids: [second.id] });
  await penstock.admin.post(`${group}/users/remove`, { user_ids: [first.id] });
  const renamed = await penstock.admin.post(`${group}/update`, { name: 'Sales' });
  expect(renamed).toMatchObject({ name: 'Sales', user_ids: [second.id] });

  await expect(penstock.admin.post(`${group}/users/add`, { user_ids: ['x'] })).rejects.toThrow(
    'No user has the id',
  );
  await penstock.admin.delete(`${group}/delete`);
  expect(await second.get('/api/v1/groups/')).toEqual([]);
});

test.each([
  ['malformed', '{"name":', 422, 'not valid JSON'],
  ['of the wrong shape', '{"name":7}', 422, 'name'],
  ['unstorable', '{"name":"a\\u0000"}', 400, 'NUL'],
  ['nested too deep', '['.repeat(101) + ']'.repeat(101), 413, 'PENSTOCK_MAX_JSON_DEPTH'],
  ['too large', JSON.stringify({ name: 'a'.repeat(2e6) }), 413, 'PENSTOCK_MAX_REQUEST_MB'],
])('a body that is %s is refused with the cause', async (_, body, status, cause) => {
  expect(await penstock.admin.request('POST', '/api/v1/groups/create', body)).toMatchObject({
    status,
    body: { detail: expect.stringContaining(cause) },
  });
});
