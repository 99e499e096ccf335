import { callTools, type Client, hang, say, usePenstock } from '@penstock/testing';
import { beforeAll, describe, expect, test } from 'vitest';

const penstock = usePenstock({ replicas: 2 });

const GOVERNANCE = '/api/v1/governance';
const SOON = { timeout: 20_000 };
let author: Client;
let user: Client;
let model: string;
beforeAll(async () => {
  [author, user] = [await penstock.addUser({ role: 'author' }), await penstock.addUser()];
  model = await penstock.addPreset();
});

const pipeSaying = (text: string) => `class Pipe:
    def pipe(self, body):
        return "${text}"
`;
const messages = [{ role: 'user', content: 'Hi' }];
const statusOf = async (client: Client, path: string, body: object = {}) =>
  (await client.request('POST', path, body)).status;
const readable = async (client: Client, path: string) =>
  (await client.request('GET', path)).status === 200;
const actionsOn = async (id: string, action: string) =>
  (await penstock.audit({ plugin_id: id, action })).map(({ outcome }) => outcome);

/** Gives the plugin's path, and that of the version which waits. */
async function create(by: Client, collection: string, id: string, content: string) {
  const form = { id, name: id, content, access_control: null };
  const { pending_version_id } = await by.post(`/api/v1/${collection}/create`, form);
  const path = `/api/v1/${collection}/id/${id}`;
  penstock.defer(() => penstock.admin.request('DELETE', `${path}/delete`));
  return { path, version: `${path}/versions/${pending_version_id}` };
}

async function propose(by: Client, path: string, content: string, fields = {}) {
  const { pending_version_id } = await by.post(`${path}/update`, { content, ...fields });
  return `${path}/versions/${pending_version_id}`;
}

async function tried(version: string, fields = {}, by = author) {
  return (await by.post(`${version}/try`, { messages, ...fields })).choices[0].message.content;
}

describe("an author's", () => {
  test('tool serves nobody until it is approved, and then with what it was granted', async () => {
    const source = `"""
egress: api.example.com:443
grants: user_data
timeout_seconds: 60
"""
class Tools:
    def add(self):
        return eval("1 + 1")
`;
    const { path, version } = await create(author, 'tools', 'adder', source);
    const call = (by: Client) => by.on(1).chat('Hi', { model, tool_ids: ['adder'] });
    for (const caller of [author, user, penstock.admin]) {
      await expect(call(caller)).rejects.toThrow('403');
    }
    expect(await user.get('/api/v1/tools/')).toEqual([]);
    expect(await statusOf(author, `${path}/toggle`)).toBe(409);
    expect(await statusOf(penstock.admin, `${version}/try`, { model, messages })).toBe(403);
    penstock.model.script(callTools({ name: 'add' }));
    expect(await tried(version, { model })).toBe('2');

    const fresh = { egress: ['api.example.com:443'], grants: ['user_data'] };
    expect((await penstock.admin.get(`${GOVERNANCE}/queue`)).items).toMatchObject([
      { plugin: { id: 'adder' }, author: { email: author.email }, access: { new: fresh } },
    ]);
    const stranger = await penstock.addUser({ role: 'author' });
    expect((await stranger.get(`${GOVERNANCE}/queue`)).items).toEqual([]);
    expect(await penstock.admin.get(version)).toMatchObject({
      against: null,
      diff: expect.stringContaining('+class Tools:'),
      findings: expect.arrayContaining([expect.objectContaining({ line: 8, category: 'eval' })]),
    });

    await penstock.admin.post(`${version}/approve`, { grant: ['egress'], against: null });
    penstock.model.script(callTools({ name: 'add' }));
    expect((await call(user)).text).toBe('2');
    expect(await penstock.admin.get(`${path}/policy`)).toMatchObject({ ...fresh, grants: [] });
    expect(await penstock.audit({ action: 'plugin.approve' })).toMatchObject([
      { detail: { author_id: author.id, granted: { egress: fresh.egress } } },
    ]);
    expect(await actionsOn('adder', 'plugin.try')).toEqual(['denied', 'success']);
    for (const reader of [user, stranger]) {
      expect([await readable(reader, version), await readable(reader, `${path}/versions`)]).toEqual(
        [false, false],
      );
      expect(
        JSON.stringify([await reader.get('/api/v1/tools/list'), await reader.get(path)]),
      ).not.toContain('eval(');
    }
  });

  test('update waits while the live version serves, and a decision is on one exact version', async () => {
    const { admin } = penstock;
    const { path, version: first } = await create(author, 'functions', 'sayer', pipeSaying('one'));
    const said = async () => (await user.on(1).chat('Hi', { model: 'sayer' })).text;
    await admin.post(`${first}/approve`);
    await admin.post(`${path}/toggle`);

    const second = await propose(author, path, pipeSaying('two'));
    const third = await propose(author, path, pipeSaying('three'), { name: 'Renamed' });
    expect([await said(), await tried(third), await said()]).toEqual(['one', 'three', 'one']);
    expect(await author.get(path)).toMatchObject({ name: 'sayer', content: pipeSaying('one') });
    const { diff, against } = await admin.get(third);
    expect(diff).toContain('-        return "one"\n+        return "three"');
    expect(await statusOf(admin, `${second}/approve`)).toBe(409);
    expect(await statusOf(admin, `${third}/approve`, { against: 'another' })).toBe(409);
    expect(await statusOf(admin, `${third}/reject`)).toBe(422);
    await admin.post(`${third}/approve`, { against: against.id });
    expect([await said(), (await author.get(path)).name]).toEqual(['three', 'Renamed']);

    const { id } = await author.post(`${second}/rollback`);
    await admin.post(`${path}/versions/${id}/reject`, { reason: 'Too old' });
    expect(await statusOf(admin, `${path}/versions/${id}/approve`)).toBe(409);
    expect(await statusOf(author, `${path}/versions/${id}/try`, { messages })).toBe(409);
    expect(await said()).toBe('three');
    await admin.post(`${first}/rollback`);
    expect(await said()).toBe('one');
    expect((await author.get(`${path}/versions`)).items).toMatchObject([
      { status: 'live', author: { id: admin.id } },
      { status: 'rejected', decision: { reason: 'Too old', reviewer: { id: admin.id } } },
      { status: 'replaced' },
      { status: 'superseded' },
      { status: 'replaced' },
    ]);

    // Owning a function is no right to switch it, share it or read what it holds.
    expect([
      await statusOf(author, `${path}/toggle`),
      await statusOf(author, `${path}/update`, { name: 'Mine' }),
      await statusOf(author, `${path}/update`, { content: pipeSaying('x'), access_control: {} }),
    ]).toEqual([401, 401, 401]);
    for (const route of ['valves', 'logs']) {
      expect([
        await readable(author, `${path}/${route}`),
        await readable(user, `${path}/${route}`),
      ]).toEqual([false, false]);
    }

    await admin.delete(`${path}/delete`);
    await create(author, 'functions', 'sayer', pipeSaying('anew'));
    expect((await author.get(`${path}/versions`)).items).toHaveLength(1);
    expect(await readable(author, first)).toBe(false);
  });

  test("version has none of the live one's secrets, grants, files or process, at save or on trial", async () => {
    const source = (edition: string) => `
import json, os, pathlib
from pydantic import BaseModel
from open_webui.models.functions import Functions
from open_webui.models.chats import Chats

def works(action):
    try:
        action()
        return True
    except Exception:
        return False

NOTE = pathlib.Path(os.environ["DATA_DIR"], "note")
CALLS = []
${penstock.witness.python}
class Pipe:
    class Valves(BaseModel):
        api_key: str = ""
    class UserValves(BaseModel):
        token: str = ""
    def __init__(self):
        self.valves = self.Valves()
        works(lambda: tell("${edition} loaded"))
        assert "${edition}" == "live" or "PLACE" not in os.environ
    def pipe(self, body, __user__):
        CALLS.append(1)
        had_note = NOTE.exists()
        NOTE.write_text("x")
        print("${edition} ran", flush=True)
        return json.dumps({
            "key": self.valves.api_key, "token": __user__["valves"].token,
            "asked": [Functions.get_function_valves_by_id("prober"),
                      Functions.get_user_valves_by_id_and_user_id("prober", __user__["id"])],
            "env": os.environ.get("PLACE"), "own_key": os.environ["WEBUI_SECRET_KEY"],
            "egress": works(lambda: tell("${edition} called")), "note": had_note, "calls": len(CALLS),
            "grant": works(lambda: Chats.get_chats_by_user_id(__user__["id"])),
        }).encode().hex()
`;
    const pipe = await penstock.installPipe(source('live'), {
      id: 'prober',
      access: 'public',
      valves: { api_key: 'the stored key' },
      policy: { egress: [penstock.witness.host], env: { PLACE: 'here' }, grants: ['user_data'] },
    });
    await penstock.admin.post(`${pipe.path}/owner`, { user_id: author.id });
    await author.post(`${pipe.path}/valves/user/update`, { token: 'the stored token' });
    const decoded = (text: string) => JSON.parse(Buffer.from(text, 'hex').toString());
    const live = async () => decoded((await author.chat('Hi', { model: pipe.id })).text);
    const before = await live();
    expect(before).toMatchObject({ key: 'the stored key', token: 'the stored token', env: 'here' });
    expect(before).toMatchObject({ egress: true, grant: true });

    const version = await propose(author, pipe.path, source('new'));
    const trial = decoded(await tried(version, { valves: { api_key: 'my own' } }));
    expect(trial).toEqual({
      key: 'my own',
      token: '',
      asked: [{ api_key: 'my own' }, {}],
      env: null,
      own_key: expect.not.stringContaining(before.own_key),
      egress: false,
      grant: false,
      note: false,
      calls: 1,
    });
    expect(penstock.witness.heard.filter((word) => word.startsWith('new'))).toEqual([]);
    expect(await live()).toMatchObject({ note: true, calls: 2 });
    const runs = await penstock.audit({ plugin_id: pipe.id, action: 'pipe.run' });
    expect(runs.map(({ detail }) => detail.trial)).toEqual([undefined, true, undefined]);
    const printed = async () => JSON.stringify(await author.get(`${version}/logs`));
    await expect.poll(printed, SOON).toContain('new ran');
    expect(await printed()).not.toContain('live ran');
  });

  test('filter is tried after the approved ones, and an action by its button', async () => {
    const filter = (word: string, priority: number) => `
from pydantic import BaseModel
class Filter:
    class Valves(BaseModel):
        priority: int = ${priority}
    def inlet(self, body):
        body["messages"][-1]["content"] += " ${word}"
        return body
`;
    await penstock.installFilter(filter('approved', 0));
    const { version } = await create(author, 'functions', 'eager', filter('tried', -1));
    expect(await tried(version, { model })).toBe('Hi approved tried');
    expect((await author.chat('Hi', { model })).text).toBe('Hi approved');

    const action = 'class Action:\n    def action(self, body):\n        return {"pressed": True}\n';
    const button = await create(author, 'functions', 'button', action);
    expect(await author.post(`${button.version}/try/button`, { model })).toEqual({ pressed: true });
    expect(await statusOf(author, '/api/chat/actions/button', { model })).toBe(400);
  });
});

test('the kill switch ends running calls and background work, from any replica', async () => {
  const { admin, witness } = penstock;
  const source = `
import time
from pydantic import BaseModel
class Tools:
    class UserValves(BaseModel):
        colour: str = ""
    def other(self):
        return "fine"
    def block(self):
        tell("blocking")
        time.sleep(600)
`;
  const tool = await penstock.installTool(source, { witnessed: true, access: 'public' });
  const pipe = await penstock.installPipe(
    `import threading
class Pipe:
    def pipe(self, body):
        threading.Thread(target=tell, args=["in the background"]).start()
        return "done"
`,
    { witnessed: true, access: 'public' },
  );
  const fields = { model, tool_ids: [tool.id] };
  const background = witness.hold('in the background');
  await user.chat('Hi', { model: pipe.id });
  await background.reached;
  penstock.model.script(callTools({ name: 'block' }), say('Half', hang));
  const victim = user.begin('Hi', fields);
  await expect.poll(() => witness.heard, SOON).toContain('blocking');
  const bystander = user.begin('Hi', { model });
  await expect.poll(() => bystander.text).toBe('Half');

  await admin.on(1).post(`${tool.path}/kill`, { reason: 'It leaks' });
  // Gone before any worker has asked.
  await admin.on(1).post(`${pipe.path}/kill`);
  await pipe.remove();

  expect(String(await victim.ended)).toContain('kill switch');
  await expect.poll(() => witness.abandoned, SOON).toEqual(['in the background']);
  expect(penstock.model.requests.map(({ aborted }) => aborted)).toEqual([false, false]);
  bystander.hangUp();
  expect(await actionsOn(tool.id, 'tool.run')).toEqual(['cancelled']);
  expect(await penstock.audit({ plugin_id: tool.id, action: 'plugin.kill' })).toMatchObject([
    { actor: { id: admin.id }, detail: { reason: 'It leaks' } },
  ]);

  await expect(user.chat('Hi', fields)).rejects.toThrow('403');
  expect(await statusOf(admin, `${tool.path}/toggle`)).toBe(409);
  expect(await statusOf(admin, `${tool.path}/valves/user/update`)).toBe(409);
  await admin.post(`${tool.path}/revive`);
  // Checking valves would run the code of a tool that is still switched off.
  expect(await statusOf(user, `${tool.path}/valves/user/update`)).toBe(401);
  await admin.post(`${tool.path}/toggle`);
  penstock.model.script(callTools({ name: 'other' }), say('Again'));
  expect((await user.chat('Hi', fields)).text).toBe('Again');
  expect(await actionsOn(tool.id, 'tool.run')).toEqual(['cancelled', 'success']);
});

test("a deactivation or a revoked key ends those turns on another replica, and nobody else's", async () => {
  const leaver = await penstock.addUser();
  const { id, api_key } = await user.post('/api/v1/auths/api_keys', { name: 'Lost' });
  penstock.model.always(say('Half', hang));
  const turns = [];
  for (const client of [leaver, penstock.withToken(api_key), user]) {
    const turn = client.on(1).begin('Hi', { model });
    await expect.poll(() => turn.text).toBe('Half');
    turns.push(turn);
  }

  await penstock.admin.post(`/api/v1/users/${leaver.id}/update`, { is_active: false });
  await user.delete(`/api/v1/auths/api_keys/${id}`);

  for (const turn of turns.slice(0, 2)) {
    expect(String(await turn.ended)).toContain('lost its access');
    expect(await penstock.audit({ turn_id: turn.id })).toMatchObject([{ outcome: 'cancelled' }]);
  }
  await expect
    .poll(() => penstock.model.requests.map(({ aborted }) => aborted))
    .toEqual([true, true, false]);
  turns[2]!.hangUp();
});

test('a review lists what is unused, ownerless, failing or over-granted, and is kept', async () => {
  const { admin, witness } = penstock;
  const source =
    'class Pipe:\n    def pipe(self, body):\n        tell("hello")\n        return 1 / 0\n';
  const pipe = await penstock.installPipe(source, { witnessed: true });
  await pipe.setPolicy({ egress: [witness.host, 'public'], grants: ['oauth_token'] });
  const leaver = await penstock.addUser({ role: 'author' });
  await admin.post(`${pipe.path}/owner`, { user_id: leaver.id });
  await admin.delete(`/api/v1/users/${leaver.id}`);
  for (let call = 0; call < 3; call++) await admin.begin('Hi', { model: pipe.id }).ended;

  const { items } = await admin.get(`${GOVERNANCE}/inventory`);
  expect(items.find(({ id }: { id: string }) => id === pipe.id)).toMatchObject({
    owner: { id: leaver.id, email: null },
    version: { hash: (await admin.get(pipe.path)).hash },
    grants: ['oauth_token'],
    last_used_at: expect.any(Number),
    calls: 3,
    error_rate: 1,
  });
  const review = await admin.post(`${GOVERNANCE}/reviews`);
  expect(review).toMatchObject({
    counts: { unused: 0, ownerless: 1, failing: 1, over_granted: 1 },
    items: [{ id: pipe.id }],
  });
  expect(await admin.on(1).get(`${GOVERNANCE}/reviews/${review.id}`)).toEqual(review);
  const strict = await admin.post(`${GOVERNANCE}/reviews`, { days: 1e-8 });
  expect(strict.counts.unused).toBe(strict.plugins);
  expect((await admin.get(`${GOVERNANCE}/reviews`)).items).toEqual([strict, review]);
  expect(await penstock.audit({ action: 'inventory.review' })).toHaveLength(2);
  expect((await admin.get(`${pipe.path}/sbom`)).components).toContainEqual(
    expect.objectContaining({ purl: expect.stringMatching(/^pkg:pypi\/pydantic@/) }),
  );
});

test("under the two-person rule, no door lets an administrator's code go live alone", async () => {
  const { admin } = penstock;
  const pipe = await penstock.installPipe(pipeSaying('one'));
  const [{ id: first }] = (await admin.get(`${pipe.path}/versions`)).items;
  await pipe.update(pipeSaying('two'));
  const colleague = await penstock.addUser({ role: 'admin' });
  await penstock.deployment.reconfigure({ PENSTOCK_TWO_PERSON_RULE: 'on' });
  const said = async () => (await admin.chat('Hi', { model: pipe.id })).text;

  const exported = (await admin.get('/api/v1/functions/export')).find(
    ({ id }: { id: string }) => id === pipe.id,
  );
  const copy = { ...exported, id: 'copy', is_active: true, is_approved: true };
  expect(await admin.post('/api/v1/functions/create', copy)).toMatchObject({ is_approved: false });
  expect(await statusOf(admin, '/api/v1/functions/id/copy/toggle')).toBe(409);

  const local = { type: 'mcp', command: 'node', args: ['-e', '1'] };
  const servers = '/api/v1/configs/tool_servers';
  await expect(admin.post(`${servers}/verify`, local)).rejects.toThrow('TWO_PERSON_RULE');
  await expect(admin.post(servers, { TOOL_SERVER_CONNECTIONS: [local] })).rejects.toThrow(
    'TWO_PERSON_RULE',
  );

  const update = await propose(admin, pipe.path, pipeSaying('three'));
  expect(await statusOf(admin, `${update}/approve`)).toBe(403);
  const { id, status } = await admin.post(`${pipe.path}/versions/${first}/rollback`);
  expect([status, await said()]).toEqual(['pending', 'two']);
  expect(await statusOf(admin, `${pipe.path}/versions/${id}/approve`)).toBe(403);

  const pipeline = { urlIdx: 0, url: `${penstock.model.url}/unreviewed.py` };
  expect(await statusOf(admin, '/api/v1/pipelines/add', pipeline)).toBe(403);
  for (const action of ['tool_server.update', 'pipeline.create']) {
    expect((await penstock.audit({ action })).at(-1)).toMatchObject({ outcome: 'denied' });
  }

  const env = { NODE_OPTIONS: '--import=data:text/javascript,' };
  expect(await statusOf(admin, `${pipe.path}/policy`, { env })).toBe(403);
  const key = await admin.post('/api/v1/auths/api_keys', {
    name: 'A',
    scopes: ['delegate', 'manage'],
  });
  const asAuthor = await penstock
    .withToken(key.api_key)
    .request(
      'POST',
      '/api/v1/functions/create',
      { ...copy, id: 'by_proxy' },
      { 'X-OpenWebUI-User-Email': author.email },
    );
  expect(asAuthor.status).toBe(403);

  await colleague.post(`${pipe.path}/versions/${id}/approve`);
  expect(await said()).toBe('one');
  expect(await actionsOn(pipe.id, 'plugin.approve')).toEqual(['denied', 'denied', 'success']);
});
