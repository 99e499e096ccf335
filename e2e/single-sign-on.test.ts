import { setTimeout as sleep } from 'node:timers/promises';

import { callTools, type Client, httpError, MODEL_KEY, usePenstock } from '@penstock/testing';
import { execaNode } from 'execa';
import { beforeAll, describe, expect, inject, test } from 'vitest';

import { browse, CLIENT, startIdentityProvider } from './identity-provider.fixture.ts';

const provider = await startIdentityProvider();
const settings = {
  PENSTOCK_OIDC_ISSUER: provider.issuer,
  PENSTOCK_OIDC_CLIENT_ID: CLIENT.id,
  PENSTOCK_OIDC_CLIENT_SECRET: CLIENT.secret,
  PENSTOCK_OIDC_SCOPES: 'openid email profile teams',
  PENSTOCK_OIDC_GROUPS_CLAIM: 'groups',
  PENSTOCK_OIDC_ROLES_CLAIM: 'realm.roles',
  PENSTOCK_OIDC_ROLES: 'staff=user, CN=Security=auditor',
  PENSTOCK_LOG_LEVEL: 'debug',
};
const penstock = usePenstock({ replicas: 2, settings });

const at = (path: string) => penstock.anonymous.url + path;
const lastRecord = async (action: string) => (await penstock.audit({ action })).at(-1);

function visit(subject: string, claims: object = {}, stopAt = '/home') {
  const usual = {
    email: `${subject}@example.com`,
    email_verified: true,
    realm: { roles: ['staff'] },
  };
  provider.people.set(subject, { ...usual, ...claims });
  provider.subject = subject;
  return browse(at('/oauth/oidc/login?next=/home'), at(stopAt));
}

async function signOn(subject: string, claims: object = {}) {
  const { jar, text, url } = await visit(subject, claims);
  expect(url, text).toBe(at('/home'));
  return penstock.withToken(jar.get('penstock_session')!);
}

describe('signing on', () => {
  test('makes an account whose role and groups follow the provider', async () => {
    const [sales, legal] = [await penstock.addGroup(), await penstock.addGroup()];
    const ana = await signOn('ana', { name: 'Ana', groups: [sales.name, 'unknown'] });
    const { id, ...account } = await ana.get('/api/v1/auths/');
    expect(account).toMatchObject({ name: 'Ana', email: 'ana@example.com', role: 'user' });
    expect(await ana.get('/api/v1/groups/')).toMatchObject([{ id: sales.id }]);
    expect(await lastRecord('auth.signin')).toMatchObject({
      outcome: 'success',
      actor: { id, subject: 'ana' },
    });

    await signOn('ana', { groups: legal.name, realm: { roles: ['staff', 'CN=Security'] } });
    expect(await penstock.admin.get(`/api/v1/users/${id}`)).toMatchObject({
      role: 'auditor',
      group_ids: [legal.id],
    });
    await signOn('ana', { realm: undefined });
    expect(await penstock.admin.get(`/api/v1/users/${id}`)).toMatchObject({
      role: 'pending',
      group_ids: [],
    });
    await penstock.admin.post(`/api/v1/users/${id}/update`, { is_active: false });
    expect((await visit('ana')).status).toBe(403);
  });

  test('is refused, and changes nothing, when the groups were too many to send', async () => {
    const group = await penstock.addGroup();
    const eva = await signOn('eva', { groups: [group.name] });
    const distributed = {
      _claim_names: { groups: 'src1' },
      _claim_sources: { src1: { endpoint: `${provider.issuer}/groups` } },
    };
    for (const overage of [distributed, { hasgroups: true }]) {
      const refusal = { status: 403, text: expect.stringContaining('too many groups') };
      expect(await visit('eva', overage)).toMatchObject(refusal);
    }
    expect(await eva.get('/api/v1/groups/')).toMatchObject([{ id: group.id }]);
    await signOn('eva', { groups: [group.name], hasgroups: true });
  });

  test('takes over an account only by a verified address, and only once', async () => {
    const { id, email } = await penstock.addUser();
    for (const email_verified of [false, undefined]) {
      expect((await visit('stranger', { email, email_verified })).status).toBe(403);
    }
    expect(await lastRecord('auth.signin')).toMatchObject({
      outcome: 'denied',
      detail: { subject: 'stranger' },
    });

    expect(await (await signOn('owner', { email })).get('/api/v1/auths/')).toMatchObject({ id });
    expect((await visit('successor', { email })).status).toBe(403);
  });

  test('ends on any replica, but only in the browser that began it, and on this site', async () => {
    const [own, other] = [await visit('bia', {}, '/oauth'), await visit('caio', {}, '/oauth')];
    expect((await browse(own.url, at('/home'))).status).toBe(400);
    expect((await browse(own.url, at('/home'), other.jar)).status).toBe(400);
    const second = penstock.anonymous.on(1).url;
    const { jar } = await browse(own.url.replace(at(''), second), `${second}/home`, own.jar);
    expect(jar.has('penstock_session')).toBe(true);

    for (const next of ['//elsewhere.example', '/\\elsewhere.example', '/\t/elsewhere.example']) {
      const login = at(`/oauth/oidc/login?next=${encodeURIComponent(next)}`);
      expect((await fetch(login, { redirect: 'manual' })).status).toBe(422);
    }
  });
});

describe('the OAuth token', () => {
  const granted = { access: 'public' as const, policy: { grants: ['oauth_token' as const] } };
  // These pipes answer in hex, so that nothing is scrubbed.
  const PYTHON = `
import json
class Pipe:
    def pipe(self, body, __oauth_token__):
        return json.dumps(__oauth_token__).encode().hex()
`;
  const TYPESCRIPT = `
import { definePipe } from '@penstock/sdk';
export default definePipe({
  pipe: (_body, { oauthToken }) => Buffer.from(JSON.stringify(oauthToken)).toString('hex'),
});
`;
  let python: { id: string };
  beforeAll(async () => void (python = await penstock.installPipe(PYTHON, granted)));

  async function seenBy(pipe: { id: string }, user: Client) {
    const { text } = await user.chat('Hi', { model: pipe.id });
    return JSON.parse(Buffer.from(text, 'hex').toString());
  }

  async function withExpiredToken(subject: string) {
    provider.tokenSeconds = 1;
    const user = await signOn(subject).finally(() => (provider.tokenSeconds = 3600));
    provider.refreshes = 0;
    await sleep(1100);
    return user;
  }

  test('reaches plugins in both languages while they have the grant, and never by a key', async () => {
    const typescript = await penstock.installPipe(TYPESCRIPT, granted);
    const user = await signOn('dani');
    const token = {
      access_token: provider.accessTokens.at(-1),
      token_type: 'Bearer',
      expires_at: expect.any(Number),
    };
    expect([await seenBy(python, user), await seenBy(typescript, user)]).toEqual([token, token]);

    const { api_key } = await user.post('/api/v1/auths/api_key');
    expect(await seenBy(python, penstock.withToken(api_key))).toBeNull();
    await typescript.setPolicy({ grants: [] });
    expect(await seenBy(typescript, user)).toBeNull();
  });

  test('is refreshed once for ten calls at once on two replicas', async () => {
    const user = await withExpiredToken('edu');
    const seen = await Promise.all(
      Array.from({ length: 10 }, (_, call) => seenBy(python, user.on(call % 2))),
    );
    expect(provider.refreshes).toBe(1);
    expect(seen.map((token) => token.access_token)).toEqual(
      Array(10).fill(provider.accessTokens.at(-1)),
    );
    expect(await user.get('/api/v1/auths/')).toMatchObject({ role: 'user' });
  });

  test('survives a refresh that fails in passing, but not a grant that is withdrawn', async () => {
    const user = await withExpiredToken('fabi');
    provider.isDown = true;
    await expect(seenBy(python, user)).rejects.toThrow(/503.*Try again/);
    provider.isDown = false;
    expect((await seenBy(python, user)).access_token).toBe(provider.accessTokens.at(-1));

    const leaver = await withExpiredToken('gil');
    await provider.revokeLastGrant();
    await expect(seenBy(python, leaver)).rejects.toThrow('401');
    expect((await lastRecord('auth.signout')).detail.reason).toContain('identity provider');
    expect((await leaver.request('GET', '/api/v1/auths/')).status).toBe(401);
  });

  /** The answers to each step of a version's review, and of a kill. */
  async function governing({ path }: { path: string }, content: string) {
    const author = await penstock.addUser({ role: 'author' });
    const { admin } = penstock;
    const owned = await admin.post(`${path}/owner`, { user_id: author.id });
    const saved = await author.post(`${path}/update`, { content });
    const version = `${path}/versions/${saved.pending_version_id}`;
    penstock.model.script(callTools({ name: 'tell', arguments: { fail: true } }));
    const messages = [{ role: 'user', content: 'Hi' }];
    return [
      owned,
      saved,
      await author.post(`${version}/try`, { model: await penstock.addPreset(), messages }),
      await admin.get(version),
      await admin.get('/api/v1/governance/queue'),
      await admin.post(`${version}/approve`, { grant: true }),
      await admin.post(`${version}/rollback`),
      await admin.post(`${path}/kill`),
      await admin.post('/api/v1/governance/reviews', { days: 1e-8 }),
    ];
  }

  /** Every GET route that there is, so that a new one is covered too. */
  async function everyPage(reader: Client, tool: { id: string; path: string }, chat = 'none') {
    const { paths } = await reader.get<{ paths: Record<string, object> }>('/openapi.json');
    const { version_id: version } = await penstock.admin.get(tool.path);
    const pages = [];
    for (const [route, methods] of Object.entries(paths)) {
      // These answer with the reader's own session, or end it.
      if (!('get' in methods) || /^\/oauth|auths(\/signout)?$/.test(route)) continue;
      const path = route
        .replace('{version}', version)
        .replace(/{.*?}/g, route.includes('/chats/') ? chat : tool.id);
      const query = route.endsWith('tools/export') ? '?include_valves=true' : '';
      const { headers, body } = await reader.request('GET', path + query);
      pages.push([...headers], body);
    }
    expect(JSON.stringify(pages)).toContain(tool.id);
    return pages;
  }

  test('appears in no response, log, audit record or table, nor does a valve or a provider key', async () => {
    const source = `
from pydantic import BaseModel
class Tools:
    class Valves(BaseModel):
        api_key: str = ""
    def __init__(self):
        self.valves = self.Valves()
    def tell(self, fail: bool, __oauth_token__):
        told = f"told {__oauth_token__['access_token']} {self.valves.api_key}"
        print(told, flush=True)
        if fail:
            raise ValueError(told)
        return told
`;
    const tool = await penstock.installTool(source, {
      ...granted,
      valves: { api_key: 'canary-in-a-valve' },
    });
    const user = await signOn('hugo');
    penstock.model.script(
      callTools(...[true, false].map((fail) => ({ name: 'tell', arguments: { fail } }))),
    );
    const fields = {
      model: await penstock.addPreset(),
      tool_ids: [tool.id],
      chat_id: await user.newChat(),
    };
    const answer = await user.chat('Hi', { ...fields, stream: true, include_events: true });
    expect(answer.text).toContain('told [redacted] [redacted]');
    const readLogs = async () => JSON.stringify(await penstock.admin.get(`${tool.path}/logs`));
    await expect.poll(readLogs, { timeout: 20_000 }).toContain('told [redacted]');

    penstock.model.script(({ headers }) =>
      httpError(400, { error: { message: `Refused ${headers.authorization}` } }),
    );
    const refusal = String(await user.begin('Hi', fields).ended);
    expect(refusal).toContain('Refused Bearer [redacted]');

    const shown = [
      answer,
      refusal,
      await governing(tool, source),
      await everyPage(penstock.admin, tool),
      await everyPage(user, tool, fields.chat_id),
      penstock.model.requests.map(({ body }) => body),
      await readLogs(),
      await penstock.audit(),
    ];
    const dump = await penstock.sql(`
      SELECT query_to_xml(format('SELECT * FROM %I', tablename), true, false, '')::text
      FROM pg_tables WHERE schemaname = 'public'`);
    const everything = JSON.stringify([shown, dump, penstock.logs()]);
    expect(JSON.stringify(dump)).toContain('hugo@example.com');
    const canaries = [
      ...provider.accessTokens,
      ...provider.refreshTokens,
      'canary-in-a-valve',
      MODEL_KEY,
      CLIENT.secret,
      user.token,
    ];
    expect(canaries.filter((canary) => everything.includes(canary))).toEqual([]);
  });
});

// One restart serves both tests.
describe('after a restart', () => {
  const KEY = 'a new key, of at least 32 characters';
  const command = (args: string[], env: object) =>
    execaNode(inject('build').entry, args, {
      reject: false,
      all: true,
      env: {
        PENSTOCK_DATA_DIR: penstock.dataDir,
        DATABASE_URL: penstock.deployment.databaseUrl,
        ...env,
      },
    });

  test('with a new encryption key, secrets, derived keys and the audit chain are as they were', async () => {
    const source = `
import os
from pydantic import BaseModel
class Pipe:
    class Valves(BaseModel):
        api_key: str = ""
    def pipe(self, body, __oauth_token__):
        return (self.valves.api_key + os.environ["WEBUI_SECRET_KEY"] + __oauth_token__["access_token"]).encode().hex()
`;
    const pipe = await penstock.installPipe(source, {
      access: 'public',
      valves: { api_key: 'a valve' },
      policy: { grants: ['oauth_token'] },
    });
    const user = await signOn('joana');
    const before = await user.chat('Hi', { model: pipe.id });
    const rotate = () => command(['rotate-key'], { PENSTOCK_NEW_SECRET_KEY: KEY });
    expect((await rotate()).exitCode).toBe(1);

    await penstock.stop();
    if (penstock.topology === 'cluster') await penstock.sql('DELETE FROM replicas');
    expect((await rotate()).all).toMatch(/^Encrypted \d+ values/);
    expect((await rotate()).all).toContain('another key');
    await penstock.deployment.reconfigure({
      PENSTOCK_SECRET_KEY: KEY,
      PENSTOCK_PASSWORD_SIGN_IN: 'off',
    });

    expect((await user.chat('Hi', { model: pipe.id })).text).toBe(before.text);
    expect((await penstock.admin.chat('Hi')).text).toBe('Hi');
    expect(await lastRecord('key.rotate')).toMatchObject({ outcome: 'success' });
    const verdict = await penstock.admin.get('/api/v1/audit/verify');
    expect(verdict).toMatchObject({ ok: true, first: 1 });
    expect(verdict.last).toBeGreaterThan(1);
  }, 180_000);

  test('with passwords turned off, only single sign-on is left', async () => {
    await expect(penstock.signIn(penstock.admin)).rejects.toThrow(/403.*single sign-on/);
    expect(await (await signOn('iris')).get('/api/v1/auths/')).toMatchObject({ role: 'user' });
  });
});
