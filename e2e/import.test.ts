import { mkdir, mkdtemp, rm, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import path from 'node:path';

import {
  ADMIN,
  callTools,
  type Client,
  MODEL,
  say,
  startHttpStandIn,
  usePenstock,
} from '@penstock/testing';
import { execaNode } from 'execa';
import { afterAll, beforeAll, expect, inject, test } from 'vitest';

import { BCRYPT, chatRow, openWebUiDatabase, people, THEN } from './open-webui.fixture.ts';

const ISSUER = 'https://id.example.com';
const penstock = usePenstock({
  settings: { PENSTOCK_OIDC_ISSUER: ISSUER, PENSTOCK_OIDC_CLIENT_ID: 'penstock' },
});
const folder = await mkdtemp(path.join(tmpdir(), 'penstock-import-'));
afterAll(() => rm(folder, { recursive: true }));

const CRM = `
from pydantic import BaseModel
class Tools:
    class Valves(BaseModel):
        url: str = ""
        api_key: str = ""
    class UserValves(BaseModel):
        region: str = "none"
    def __init__(self): self.valves = self.Valves()
    def look_up(self, __user__, __oauth_token__=None):
        return f"{len(self.valves.api_key)} {__user__['valves'].region}"
`;
const FOOTER = `
from pydantic import BaseModel
class Filter:
    class Valves(BaseModel):
        times: int = 1
    def __init__(self): self.valves = self.Valves()
    def outlet(self, body):
        body["messages"][-1]["content"] += "!" * self.valves.times
        return body
`;

async function run(args: string[], env = {}) {
  const { admin } = penstock;
  const { stdout, stderr, exitCode } = await execaNode(
    inject('build').entry,
    ['import', ...args, '--json'],
    {
      cwd: folder,
      reject: false,
      env: { PENSTOCK_URL: admin.url, PENSTOCK_TOKEN: admin.token, ...env },
    },
  );
  const lines = stdout.split('\n').flatMap((line) => (line ? [JSON.parse(line)] : []));
  const summary = lines.pop();
  const said = Object.fromEntries(
    lines.map((one) => [`${one.kind} ${one.name}`, `${one.outcome}: ${one.notes.join(' ')}`]),
  );
  return { ...summary, said, stderr, exitCode };
}
const signIn = (name: string) =>
  penstock.signIn({ email: `${name}@example.com`, password: 'old password' });
const idsAt = async (client: Client, route: string) => {
  const body = await client.get(route);
  return (body.data ?? body.items ?? body).map(({ id }: { id: string }) => id).toSorted();
};
const grant = (type: string, id: string, to: string, principal = 'group') => ({
  resource_type: type,
  resource_id: id,
  principal_type: principal,
  principal_id: to,
  permission: 'read',
});

let source: ReturnType<typeof openWebUiDatabase>;
let dry: any, first: any, groupsAfterDryRun: unknown[];

beforeAll(async () => {
  await mkdir(path.join(folder, 'uploads'));
  await writeFile(path.join(folder, 'uploads', 'f1_rules.txt'), 'The bytes');
  const file = { user_id: 'ana', filename: 'rules.txt', data: { content: 'Holidays are long' } };
  const server = { url: penstock.model.url, auth_type: 'bearer', key: 'hush-server' };
  source = openWebUiDatabase(path.join(folder, 'webui.db'), {
    ...people(
      { id: 'root', email: ADMIN.email.toUpperCase(), role: 'admin' },
      { id: 'ana', settings: { tools: { valves: { crm: { region: 'hush-eu' } } } } },
      { id: 'bo', oauth: { oidc: { sub: 'b-1' } } },
      { id: 'gone' },
      { id: 'odd', email: 'no address' },
    ),
    group: [
      { id: 'sales', name: 'Sales' },
      { id: 'emea', name: 'EMEA', parent_group_id: 'sales' },
      { id: 'nameless', name: '' },
    ],
    group_member: [
      { group_id: 'emea', user_id: 'ana' },
      { group_id: 'nameless', user_id: 'bo' },
    ],
    tool: [
      {
        id: 'crm',
        user_id: 'root',
        content: CRM,
        valves: { url: 'https://crm.example.com/v1', api_key: 'hush-crm' },
      },
    ],
    function: [
      { id: 'footer', type: 'filter', content: FOOTER, valves: { times: 2 }, is_active: true },
      { id: 'guard', type: 'filter', content: FOOTER, valves: { times: 'x' }, is_active: true },
    ],
    model: [
      { id: `old.${MODEL}`, user_id: 'root' },
      {
        id: 'house',
        user_id: 'root',
        base_model_id: `old.${MODEL}`,
        meta: { filterIds: ['footer'] },
      },
      {
        id: 'guarded',
        user_id: 'root',
        base_model_id: `old.${MODEL}`,
        meta: { filterIds: ['guard'] },
      },
    ],
    access_grant: [
      grant('tool', 'crm', 'sales'),
      grant('tool', 'crm', 'nameless'),
      grant('model', `old.${MODEL}`, 'sales'),
      grant('model', 'house', '*', 'user'),
      grant('model', 'guarded', 'sales'),
      grant('knowledge', 'rules', 'sales'),
      grant('note', 'plan', '*', 'anyone'),
    ],
    config: [
      { key: 'openai.api_base_urls', value: [penstock.model.url] },
      { key: 'openai.api_keys', value: ['hush-provider'] },
      { key: 'openai.api_configs', value: { 0: { prefix_id: 'old' } } },
      { key: 'oauth.provider_url', value: `"${ISSUER}/.well-known/openid-configuration"` },
      {
        key: 'tool_server.connections',
        value: [server, { ...server, auth_type: 'session' }],
      },
    ],
    file: [
      { ...file, id: 'f1', path: '/app/backend/data/uploads/f1_rules.txt' },
      { ...file, id: 'f2', path: '../webui.db' },
    ],
    knowledge: [{ id: 'rules', user_id: 'root', name: 'Rules' }],
    knowledge_file: ['f1', 'f2'].map((id) => ({ knowledge_id: 'rules', file_id: id })),
    chat: [
      chatRow('c1', 'ana', { files: [{ type: 'file', id: 'f1' }] }),
      ...['c2', 'c3', 'c4'].map((id) => chatRow(id, 'ana')),
      ...Array.from({ length: 120 }, (_, at) => chatRow(`many-${at}`, 'bo')),
      chatRow('of-root', 'root'),
      chatRow('orphan', 'odd'),
      chatRow('circle', 'ana', { parentId: 'a' }),
      { ...chatRow('damaged', 'ana'), chat: '{"history' },
    ],
    memory: [{ id: 'tea', user_id: 'ana', content: 'Likes tea' }],
    note: [{ id: 'plan', user_id: 'ana', title: 'Plan', created_at: THEN * 1e9 }],
    prompt: [{ command: 'hi' }],
  });
  dry = await run(['webui.db', '--dry-run', '--approve']);
  groupsAfterDryRun = await idsAt(penstock.admin, '/api/v1/groups/');
  first = await run(['webui.db']);
}, 120_000);

test('a dry run changes nothing, and foresees all but what loading a plugin shows', () => {
  expect(groupsAfterDryRun).toEqual([]);
  expect(dry.counts).toEqual({ ...first.counts, function: { created: 2 } });
  expect(dry.proposals).toEqual(expect.arrayContaining(first.proposals));
});

test('whatever is not moved is listed with the reason', () => {
  expect(first).toMatchObject({
    exitCode: 1,
    left_behind: { prompts: 1 },
    lost_filters: ['guard'],
  });
  expect(first.counts.chat).toEqual({ created: 125, failed: 3 });
  expect(first.said).toMatchObject({
    [`user ${ADMIN.email.toUpperCase()}`]: expect.stringMatching(/^matched/),
    'user no address': 'failed: email: Expected an e-mail address',
    'tool crm': 'created: The group nameless has not been moved, and loses read access.',
    'function guard': expect.stringMatching(/^failed: It is saved, but .*times/s),
    'model guarded': 'created: It is switched off, for want of the filters guard.',
    'tool_server server:1': expect.stringContaining('session is never sent'),
    'file f2': expect.stringContaining(`Cannot read ${path.join('uploads', 'webui.db')}`),
    'knowledge rules': 'created: It lacks files that were not moved: f2.',
    'chat orphan': 'failed: Its owner, odd, has not been moved.',
    'chat circle': expect.stringContaining('cycle'),
    'chat damaged': 'failed: Its "chat" is not a JSON object.',
    'note plan': 'created: It is no longer open to people who are not signed in.',
  });
});

test('people sign in as before, and find what was theirs', async () => {
  await expect(penstock.signIn({ email: 'ana@example.com', password: 'x' })).rejects.toThrow(
    'wrong',
  );
  await expect(signIn('gone')).rejects.toThrow('wrong');
  await expect(penstock.signIn({ ...ADMIN, password: 'old password' })).rejects.toThrow('wrong');
  await signIn('ana');
  // This time, against the new hash.
  const ana = await signIn('ana');

  expect(await idsAt(ana, '/api/v1/chats/')).toEqual(['c1', 'c2', 'c3', 'c4']);
  expect(await idsAt(penstock.admin, '/api/v1/chats/')).toEqual(['of-root']);
  expect(await ana.get('/api/v1/chats/c1')).toMatchObject({
    created_at: THEN,
    updated_at: THEN + 1,
    chat: { messages: [{ content: 'Question of c1' }, { content: 'An answer\uFFFD' }] },
  });
  expect(await ana.get('/api/v1/files/f1')).toMatchObject({
    filename: 'rules.txt',
    meta: { size: 9 },
  });
  expect(await ana.get('/api/v1/memories/')).toMatchObject([{ content: 'Likes tea' }]);
  expect(await ana.get('/api/v1/notes/plan')).toMatchObject({ created_at: THEN * 1e9 });
  const search = { collection_names: ['rules'], query: 'holidays' };
  await expect
    .poll(async () => (await ana.post('/api/v1/retrieval/query/collection', search)).documents, {
      timeout: 20_000,
    })
    .toEqual([['Holidays are long']]);
});

test('sharing is never wider than it was', async () => {
  const [ana, bo] = [await signIn('ana'), await signIn('bo')];
  const reach = async (user: Client) =>
    (
      await Promise.all(
        ['/api/models', '/api/v1/tools/', '/api/v1/knowledge/', '/api/v1/notes/'].map((route) =>
          idsAt(user, route),
        ),
      )
    )
      .flat()
      .filter((id) => id !== 'welcome');

  expect(await reach(ana)).toEqual(['house', `old.${MODEL}`, 'crm', 'rules', 'plan']);
  expect(await reach(bo)).toEqual([]);
});

test('a chat goes on, with the connection, the preset, the plugins and their valves', async () => {
  const ana = await signIn('ana');
  penstock.model.script(callTools({ name: 'look_up', arguments: {} }), say('Done'));
  const fields = { model: 'house', tool_ids: ['crm'], chat_id: 'c1' };
  const { text } = await ana.chat('More', { ...fields, user_message: { content: 'More' } });

  expect(text).toBe('Done!!');
  const { headers, body } = penstock.model.requests.at(-1)!;
  expect(headers.authorization).toBe('Bearer hush-provider');
  expect(JSON.stringify(body.messages)).toContain('Question of c1');
  expect(JSON.stringify(body.messages)).toContain('Holidays are long');
  expect(body.messages.at(-1).content).toBe('8 hush-eu');
});

test('policies are proposed, and given only to the plugins that are approved', async () => {
  const policyOf = (plugin: string) => penstock.admin.get(`/api/v1/${plugin}/policy`);
  const needs = { egress: ['crm.example.com:443'], grants: ['oauth_token'] };
  expect(first.proposals).toMatchObject([
    { id: 'crm', policy: needs },
    { id: 'footer', policy: { outlet: 'after' } },
  ]);
  expect(await policyOf('tools/id/crm')).toMatchObject({ egress: [], grants: [] });

  const { counts } = await run(['webui.db', '--plugins-only', '--approve', 'crm']);
  expect(Object.keys(counts)).toEqual(['tool', 'function']);
  expect(await policyOf('tools/id/crm')).toMatchObject(needs);
  expect(await policyOf('functions/id/footer')).toMatchObject({ outlet: 'hold' });
});

test('another run brings over only what changed there and not here', async () => {
  const ana = await signIn('ana');
  await ana.post('/api/v1/chats/c2', { chat: { title: 'Renamed here' } });
  await ana.delete('/api/v1/chats/c4');
  source.exec(`UPDATE chat SET title = 'Renamed there' WHERE id IN ('c2', 'c3');
    UPDATE function SET valves = '{}' WHERE id = 'guard'`);

  const { counts, said } = await run(['webui.db']);
  expect(counts).toMatchObject({
    chat: { updated: 1, kept: 2, unchanged: 122 },
    function: { updated: 1, unchanged: 1 },
    model: { updated: 1, unchanged: 2 },
  });
  expect(JSON.stringify(counts)).not.toContain('created');
  expect(JSON.stringify(counts).match(/updated/g)).toHaveLength(3);
  expect(said).toMatchObject({
    'chat c2': expect.stringContaining('both sides'),
    'chat c4': 'kept: It has been deleted in Penstock.',
  });
  expect((await ana.get('/api/v1/chats/c2')).title).toBe('Renamed here');
  expect((await ana.get('/api/v1/chats/c3')).title).toBe('Renamed there');
  expect(await idsAt(ana, '/api/models')).toContain('guarded');
});

test('an older release has its sharing, members, links and settings in other places', async () => {
  const base = (id: string, control: unknown) => {
    return { id, user_id: 'root', name: id, data: { file_ids: [] }, access_control: control };
  };
  openWebUiDatabase(path.join(folder, 'old.db'), {
    ...people({ id: 'cy', oauth_sub: 'okta@c@1' }, { id: 'di' }),
    group: [{ id: 'ops', name: 'Ops', user_ids: ['cy'] }],
    knowledge: [
      base('public', null),
      base('private', {}),
      base('ops', { read: { group_ids: ['ops'] } }),
      base('damaged', '{"read'),
    ],
    note: [{ id: 'diary', user_id: 'cy', access_control: null }],
    chat: [],
    // Penstock's own `redaction` is switched off, and keeps the id.
    function: [
      { id: 'redaction', type: 'filter', content: FOOTER, is_active: true, is_global: true },
    ],
    model: [{ id: MODEL, user_id: 'root', access_control: null }],
    config: [{ data: { ollama: { enable: false, base_urls: [penstock.model.url] } } }],
  }).close();

  expect((await run(['old.db', '--sign-on', 'okta'])).counts).toMatchObject({
    knowledge: { created: 3, failed: 1 },
    connection: { kept: 1 },
  });
  const [cy, di] = [await signIn('cy'), await signIn('di')];
  expect(await idsAt(cy, '/api/v1/knowledge/')).toEqual(['ops', 'public']);
  expect(await idsAt(di, '/api/v1/knowledge/')).toEqual(['public']);
  expect(await idsAt(di, '/api/v1/notes/')).toEqual([]);
});

test('no model is switched on without a global filter, until its loss is accepted', async () => {
  const di = await signIn('di');
  expect(await idsAt(di, '/api/models')).not.toContain(MODEL);

  const again = await run(['old.db', '--sign-on', 'okta', '--without', 'redaction']);
  expect(again.lost_filters).toEqual([]);
  expect(await idsAt(di, '/api/models')).toContain(MODEL);
});

test("plugins come from export files, and with their valves from Open WebUI's API", async () => {
  const api = await startHttpStandIn(({ url, headers }, response) => {
    const answers: Record<string, unknown> = {
      '/api/v1/tools/export': [
        { id: 'fetched', content: CRM, access_grants: [grant('', '', 'sales')] },
      ],
      '/api/v1/tools/id/fetched/valves': { url: 'text' },
    };
    response.statusCode = headers.authorization === 'Bearer theirs' ? 200 : 401;
    response.end(JSON.stringify(answers[url] ?? []));
  });
  const exported = [{ function: { id: 'Filed', content: FOOTER, is_active: true } }];
  await writeFile(path.join(folder, 'export.json'), `\uFEFF${JSON.stringify(exported)}\r\n`);

  expect(await run([api.url, 'export.json'], { OPEN_WEBUI_TOKEN: 'theirs' })).toMatchObject({
    exitCode: 0,
  });
  api.close();
  expect(await idsAt(await signIn('ana'), '/api/v1/tools/')).toEqual(['crm', 'fetched']);
  expect(await penstock.admin.get('/api/v1/tools/id/fetched/valves')).toEqual({ url: 'text' });
  expect(await penstock.admin.get('/api/v1/functions/id/filed')).toMatchObject({
    is_active: true,
    is_global: false,
  });
});

test('the audit has it all, and no secret is stored or printed in the clear', async () => {
  const audit = await penstock.audit({ action: 'user.import' });
  expect(audit[0]!.detail.items).toContainEqual(
    expect.objectContaining({ email: 'bo@example.com' }),
  );
  const tables = ['users', 'plugins', 'user_valves', 'configuration', 'audit_log'];
  const columns = tables.map((table) => `(SELECT json_agg(t) FROM ${table} t) AS ${table}`);
  const [stored] = await penstock.lastSql(`SELECT ${columns.join()}`);
  expect(JSON.stringify([stored, first, penstock.logs()])).not.toContain('hush-');

  const rehashed = expect.stringMatching(/^\$argon2id/);
  expect(Object.fromEntries(stored.users.map((user: any) => [user.id, user]))).toMatchObject({
    bo: { issuer: ISSUER, subject: 'b-1', password_hash: rehashed },
    cy: { issuer: ISSUER, subject: 'c@1', password_hash: rehashed },
    gone: { subject: null, password_hash: BCRYPT },
  });
});
