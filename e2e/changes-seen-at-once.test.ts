import { createHash } from 'node:crypto';

import {
  callTools,
  type Client,
  gate,
  MODEL_KEY,
  say,
  ScriptedModel,
  usePenstock,
} from '@penstock/testing';
import { expect, test } from 'vitest';

// Each test warms the second replica with a turn, makes a change through the first, and at once
// starts another turn on the second.
const penstock = usePenstock({
  replicas: 2,
  extraWorkers: ['tool-runner', 'tool-runner', 'filter-worker'],
});

const ask = async (client: Client, fields = {}) => (await client.on(1).chat('Hi', fields)).text;

const toolReturning = (text: string) => `
class Tools:
    def number(self) -> str:
        return "${text}"
`;
const SIGNING_FILTER = `
import os
from pydantic import BaseModel

class Filter:
    class Valves(BaseModel):
        mark: str = "a"
        priority: int = 0

    class UserValves(BaseModel):
        mark: str = ""

    def __init__(self):
        self.valves = self.Valves()

    def inlet(self, body, __user__):
        marks = self.valves.mark + __user__["valves"].mark + os.environ.get("MARK", "")
        body["messages"][-1]["content"] += " " + marks
        return body
`;

test("new code serves all of thirty calls, and the audit names each one's version", async () => {
  const tool = await penstock.installTool(toolReturning('one'));
  penstock.model.always(({ body }) =>
    body.messages.length === 1 ? callTools({ name: 'number' }) : say(body.messages.at(-1).content),
  );
  const call = (replica: number) => penstock.admin.on(replica).chat('Hi', { tool_ids: [tool.id] });
  const thirtyAnswers = async () => {
    const answers = await Promise.all(Array.from({ length: 30 }, (_, index) => call(index % 2)));
    return answers.map(({ text }) => text);
  };
  expect(await thirtyAnswers()).toEqual(Array(30).fill('one'));

  await tool.update(toolReturning('two'));

  expect(await thirtyAnswers()).toEqual(Array(30).fill('two'));
  const runs = await penstock.audit({ plugin_id: tool.id, action: 'tool.run' });
  const hash = createHash('sha256').update(toolReturning('two')).digest('hex');
  expect(runs.slice(30).map((run) => run.plugin_version)).toEqual(Array(30).fill(hash));
});

test('a running turn keeps its versions, and its one process of each filter', async () => {
  const remembering = (version: string) => `
import os
class Filter:
    def inlet(self, body):
        self.pid = os.getpid()
        return body

    def outlet(self, body):
        body["messages"][-1]["content"] += f" ${version} {self.pid == os.getpid()}"
        return body`;
  const filter = await penstock.installFilter(remembering('old'));
  const tool = await penstock.installTool(toolReturning('old'));
  const saved = gate();
  const call = { index: 0, id: 'a', function: { name: 'number', arguments: '' } };
  penstock.model.always(({ body }) =>
    body.messages.length === 1 ? say(saved, { tool_calls: [call] }) : say(body.messages[2].content),
  );
  const turn = () => ask(penstock.admin, { tool_ids: [tool.id] });
  const running = Array.from({ length: 8 }, turn);
  await expect.poll(() => penstock.model.requests).toHaveLength(8);

  await filter.update(remembering('new'));
  await tool.update(toolReturning('new'));
  saved.open();

  expect(await turn()).toBe('new new True');
  expect(await Promise.all(running)).toEqual(Array(8).fill('old old True'));
});

test("each change in a filter's life", async () => {
  const { admin } = penstock;
  expect(await ask(admin)).toBe('Hi');
  const filter = await penstock.installFilter(SIGNING_FILTER);
  expect(await ask(admin)).toBe('Hi a');

  const steps: [() => Promise<unknown>, string][] = [
    [() => filter.setValves({ mark: 'b' }), 'Hi b'],
    [() => admin.post(`${filter.path}/valves/user/update`, { mark: 'c' }), 'Hi bc'],
    [() => admin.post(`${filter.path}/valves/user/update`, { mark: 'd' }), 'Hi bd'],
    [() => filter.setPolicy({ env: { MARK: 'e' } }), 'Hi bde'],
    [() => filter.update(SIGNING_FILTER.replace('" "', '"+"')), 'Hi+bde'],
    [() => admin.post(`${filter.path}/toggle`), 'Hi'],
    [() => admin.post(`${filter.path}/toggle`), 'Hi+bde'],
    [() => admin.post(`${filter.path}/toggle/global`), 'Hi'],
    [() => admin.post(`${filter.path}/toggle/global`), 'Hi+bde'],
    [() => penstock.installFilter(SIGNING_FILTER), 'Hi+bde a'],
    [() => filter.setValves({ priority: 1 }), 'Hi a+bde'],
    [() => filter.remove(), 'Hi a'],
  ];
  for (const [change, answer] of steps) {
    await change();
    expect(await ask(admin)).toBe(answer);
  }
});

test('a tool that is no longer shared, or is switched off, is not offered to the model', async () => {
  const user = await penstock.addUser();
  const tool = await penstock.installTool(toolReturning('one'), { access: 'public' });
  const model = await penstock.addPreset({ meta: { toolIds: [tool.id] } });
  const isOffered = async () => {
    penstock.model.reset();
    await ask(user, { model }).catch(() => {});
    return penstock.model.requests.some(({ body }) => body.tools?.length);
  };
  expect(await isOffered()).toBe(true);

  await penstock.admin.post(`${tool.path}/access/update`, { access_grants: [] });
  expect(await isOffered()).toBe(false);
  await penstock.admin.post(`${tool.path}/access/update`, { access_control: null });
  expect(await isOffered()).toBe(true);
  await penstock.admin.post(`${tool.path}/toggle`);
  expect(await isOffered()).toBe(false);
});

test('a tool that is withdrawn while the model thinks is not run', async () => {
  const user = await penstock.addUser();
  const source = 'class Tools:\n  def pay(self): tell("paid")';
  const tool = await penstock.installTool(source, { access: 'public', witnessed: true });
  penstock.model.script(async () => {
    await penstock.admin.post(`${tool.path}/access/update`, { access_grants: [] });
    return callTools({ name: 'pay' });
  });

  const result = await ask(user, { model: await penstock.addPreset(), tool_ids: [tool.id] });

  expect(JSON.parse(result)).toMatchObject({ error: { type: 'forbidden' } });
  expect(penstock.witness.heard).toEqual([]);
  expect(await penstock.lastTurn()).toContain('tool.run:pay denied');
});

test("a preset's prompt, and a model that did not exist a moment ago", async () => {
  const model = 'late';
  await expect(ask(penstock.admin, { model })).rejects.toThrow('not found');
  await penstock.addPreset({ id: model, params: { system: 'one' } });
  await ask(penstock.admin, { model });

  await penstock.admin.post('/api/v1/models/model/update', {
    id: model,
    params: { system: 'two' },
  });
  await ask(penstock.admin, { model });

  const prompts = penstock.model.requests.map(({ body }) => body.messages[0].content);
  expect(prompts).toEqual(['one', 'two']);
});

interface Granted {
  user: Client;
  group: string;
  id: string;
}

test.each<[string, number, (granted: Granted) => Promise<unknown>]>([
  ['a sign-out', 401, ({ user }) => user.post('/api/v1/auths/signout')],
  ['a deleted user', 401, ({ user }) => penstock.admin.delete(`/api/v1/users/${user.id}`)],
  [
    'a suspended user',
    401,
    ({ user }) => penstock.admin.post(`/api/v1/users/${user.id}/update`, { role: 'pending' }),
  ],
  [
    'a removed member',
    400,
    ({ user, group }) => penstock.admin.post(`${group}/users/remove`, { user_ids: [user.id] }),
  ],
  ['a deleted group', 400, ({ group }) => penstock.admin.delete(`${group}/delete`)],
  [
    'a withdrawn grant',
    400,
    ({ id }) => penstock.admin.post('/api/v1/models/model/update', { id, access_grants: [] }),
  ],
  ['a deleted preset', 400, ({ id }) => penstock.admin.post('/api/v1/models/model/delete', { id })],
])('%s', async (_, status, revoke) => {
  const user = await penstock.addUser();
  const group = await penstock.addGroup(user);
  const id = await penstock.addPreset({ access: { groups: [group] } });
  expect(await ask(user, { model: id })).toBe('Hi');

  await revoke({ user, group: `/api/v1/groups/id/${group.id}`, id });

  await expect(ask(user, { model: id })).rejects.toMatchObject({ status });
  expect(penstock.model.requests).toHaveLength(1);
});

test('a demotion, and a replaced API key', async () => {
  const owner = await penstock.addUser({ role: 'admin' });
  const key = penstock.withToken((await owner.post('/api/v1/auths/api_key')).api_key);
  const setRole = (role: string) =>
    penstock.admin.post(`/api/v1/users/${owner.id}/update`, { role });
  expect(await ask(key)).toBe('Hi');

  await setRole('user');
  await expect(ask(key)).rejects.toThrow('not found');
  await setRole('admin');
  expect(await ask(key)).toBe('Hi');

  await owner.post('/api/v1/auths/api_key');
  await expect(ask(key)).rejects.toMatchObject({ status: 401 });
});

test('a connection that is moved, given a new key, and switched off', async () => {
  const provider = await ScriptedModel.start();
  const connect = (url: string, key: string, isOn = true) =>
    penstock.admin.post('/openai/config/update', {
      ENABLE_OPENAI_API: isOn,
      OPENAI_API_BASE_URLS: [url],
      OPENAI_API_KEYS: [key],
    });
  penstock.defer(() => provider.close());
  penstock.defer(() => connect(penstock.model.url, MODEL_KEY));
  await ask(penstock.admin);

  for (const key of ['first', 'second']) {
    await connect(provider.url, key);
    await ask(penstock.admin);
  }
  await connect(provider.url, 'second', false);

  await expect(ask(penstock.admin)).rejects.toThrow('not found');
  const keys = provider.requests.map(({ headers }) => headers.authorization);
  expect(keys).toEqual(['Bearer first', 'Bearer second']);
});
