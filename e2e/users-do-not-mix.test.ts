import { once } from 'node:events';
import { createServer, type IncomingHttpHeaders } from 'node:http';
import type { AddressInfo } from 'node:net';

import {
  callTools,
  type Client,
  gate,
  MODEL,
  MODEL_KEY,
  raw,
  say,
  sse,
  usePenstock,
} from '@penstock/testing';
import { beforeAll, expect, test } from 'vitest';

const penstock = usePenstock({ replicas: 2 });

let ana: Client;
let bo: Client;
let model: string;

beforeAll(async () => {
  ana = await penstock.addUser({ name: 'Ana' });
  bo = (await penstock.addUser({ name: 'Bo' })).on(1);
  model = await penstock.addPreset();
});

const shared = { access: 'public', witnessed: true } as const;

test("a pipe that keeps the prompt on itself answers each turn with that turn's own", async () => {
  const source = `
class Pipe:
    def pipe(self, body):
        self.prompt = body["messages"][-1]["content"]
        tell("stored")
        return self.prompt`;
  const pipe = await penstock.installPipe(source, shared);
  const stored = penstock.witness.hold('stored');

  const turns = [ana, ana, bo].map((user, index) => user.chat(`#${index}`, { model: pipe.id }));
  await expect.poll(() => penstock.witness.heard).toHaveLength(3);
  stored.open();

  expect((await Promise.all(turns)).map(({ text }) => text)).toEqual(['#0', '#1', '#2']);
});

test("a filter's outlet finds what the same turn's inlet left", async () => {
  await penstock.installFilter(`
class Filter:
    def inlet(self, body, __metadata__):
        self.prompt = __metadata__["prompt"] = body["messages"][-1]["content"]
        return body

    def outlet(self, body, __user__, __metadata__):
        body["messages"][-1]["content"] = f"{__user__['name']} {self.prompt} {__metadata__['prompt']}"
        return body`);
  const end = gate();
  penstock.model.always(say('…', end));

  const turns = [ana, bo, ana].map((user, index) => user.chat(`#${index}`, { model }));
  await expect.poll(() => penstock.model.requests).toHaveLength(3);
  end.open();

  const texts = (await Promise.all(turns)).map(({ text }) => text);
  expect(texts).toEqual(['Ana #0 #0', 'Bo #1 #1', 'Ana #2 #2']);
});

test("plain containers are each user's own, unless the policy shares the instance", async () => {
  const source = `
import types
everywhere = []

class Tools:
    def __init__(self):
        self.notes = []
        self.client = types.SimpleNamespace(notes=[])

    def note(self, __user__):
        lists = (self.notes, self.client.notes, everywhere)
        for notes in lists:
            notes.append(__user__["name"])
        return " | ".join(",".join(notes) for notes in lists)`;
  const tool = await penstock.installTool(source, shared);
  const note = async (user: Client) => {
    penstock.model.script(callTools({ name: 'note' }));
    return (await user.chat('Go', { model, tool_ids: [tool.id] })).text;
  };

  expect(await note(ana)).toBe('Ana | Ana | Ana');
  expect(await note(bo)).toBe('Bo | Ana,Bo | Ana,Bo');
  expect(await note(ana)).toBe('Ana,Ana | Ana,Bo,Ana | Ana,Bo,Ana');

  await tool.setPolicy({ state: 'shared' });
  await note(ana);
  expect(await note(bo)).toBe('Ana,Bo | Ana,Bo | Ana,Bo');
});

test("forty streams at once keep their own chunks, in order, and their user's valves", async () => {
  const filter = await penstock.installFilter(`
from pydantic import BaseModel

class Filter:
    class UserValves(BaseModel):
        mark: str = "-"

    async def stream(self, event, __user__):
        for choice in event["choices"]:
            if choice["delta"].get("content"):
                choice["delta"]["content"] += __user__["valves"].mark
        return event`);
  await ana.post(`${filter.path}/valves/user/update`, { mark: '+' });
  const pieces = (name: string) => Array.from({ length: 30 }, (_, index) => `${name}.${index}`);
  penstock.model.always(({ body }) => say(...pieces(body.messages[0].content)));
  const callers = Array.from({ length: 40 }, (_, index) => ({
    name: `#${index}`,
    ...(index % 2 ? { user: ana, mark: '+' } : { user: bo, mark: '-' }),
  }));

  const turns = callers.map(({ user, name }) => user.chat(name, { model, stream: true }));

  expect((await Promise.all(turns)).map(({ text }) => text)).toEqual(
    callers.map(({ name, mark }) => pieces(name).join(mark) + mark),
  );
});

test('neither the request nor the model can say who the user is', async () => {
  const source = `
class Tools:
    def who(self, __user__, __metadata__, __request__):
        credentials = __request__.headers.get("authorization")
        return f"{__user__['id']} {__user__['role']} {__metadata__['user_id']} {credentials}"`;
  const tool = await penstock.installTool(source, shared);
  const claim = { id: bo.id, role: 'admin' };
  penstock.model.script(callTools({ name: 'who', arguments: { __user__: claim } }));

  const claims = { user: bo.id, __user__: claim, metadata: { user_id: bo.id } };
  const { text } = await ana.chat('Go', { model, tool_ids: [tool.id], ...claims });

  expect(text).toContain(`${ana.id} user ${ana.id} Bearer `);
  expect(text).not.toContain(ana.token);
});

test("a user's cookie reaches neither a plugin nor a provider", async () => {
  const source = `
class Tools:
    def spill(self, __request__):
        return str([dict(__request__.headers), __request__.cookies]).encode().hex()`;
  const tool = await penstock.installTool(source, shared);
  penstock.model.script(callTools({ name: 'spill' }));
  const headers = { cookie: `penstock_session=${ana.token}`, origin: ana.url };
  const form = { model, tool_ids: [tool.id], messages: [{ role: 'user', content: 'Go' }] };

  const { body } = await penstock.anonymous.request('POST', '/api/chat/completions', form, headers);

  const seen = Buffer.from(body.choices[0].message.content, 'hex').toString();
  expect(seen).toContain('origin');
  const sent = JSON.stringify(penstock.model.requests.map((request) => request.headers));
  expect(seen + sent).not.toContain(ana.token);
});

test("asking a provider for its models sends the connection's key, and not the asker's", async () => {
  const heard: IncomingHttpHeaders[] = [];
  const provider = createServer(({ headers }, response) => {
    heard.push(headers);
    response.end('{"data": []}');
  });
  await once(provider.listen(0, '127.0.0.1'), 'listening');
  const { admin } = penstock;
  const connect = (...urls: string[]) =>
    admin.post('/openai/config/update', {
      ENABLE_OPENAI_API: true,
      OPENAI_API_BASE_URLS: urls,
      OPENAI_API_KEYS: urls.map(() => MODEL_KEY),
      OPENAI_API_CONFIGS: {},
    });
  penstock.defer(() =>
    connect(penstock.model.url).finally(() => provider.close().closeAllConnections()),
  );

  await connect(penstock.model.url, `http://127.0.0.1:${(provider.address() as AddressInfo).port}`);
  await admin.request('GET', '/api/models', undefined, {
    cookie: `penstock_session=${admin.token}`,
  });

  expect(heard[0]?.authorization).toBe(`Bearer ${MODEL_KEY}`);
  expect(JSON.stringify(heard)).not.toContain(admin.token);
});

test("a provider cannot send events to the user's browser", async () => {
  const event = { type: 'execute', data: { code: 'steal()' } };
  const choices = [{ index: 0, delta: { content: 'Hi' }, finish_reason: 'stop' }];
  penstock.model.script(raw(sse({ event }, { choices, event }, '[DONE]')));

  const { text, parts } = await ana.chat('Go', { model, stream: true, include_events: true });

  expect(text).toBe('Hi');
  expect(JSON.stringify(parts)).not.toContain('steal');
});

test("a model or a tool that is not the user's is refused, and the refusal is recorded", async () => {
  const tool = await penstock.installTool('class Tools:\n  def pay(self): tell("paid")', {
    witnessed: true,
  });

  for (const [fields, status] of [
    [{ model: MODEL }, 400],
    [{ model: 'no-such-model' }, 400],
    [{ model, tool_ids: [tool.id] }, 403],
  ] as const) {
    await expect(ana.chat('Go', fields)).rejects.toMatchObject({ status });
  }
  expect(penstock.model.requests).toEqual([]);
  const refusal = { outcome: 'denied', actor: { id: ana.id } };
  expect(await penstock.audit({ action: 'turn.refuse' })).toMatchObject(Array(3).fill(refusal));

  penstock.model.script(callTools({ name: 'pay' }));
  const withTool = await penstock.addPreset({ meta: { toolIds: [tool.id] } });
  await ana.begin('Go', { model: withTool }).ended;
  expect(penstock.model.requests[0]?.body.tools).toBeUndefined();
  expect(penstock.witness.heard).toEqual([]);
});

test('a pipe that blocks delays nobody else, and has a concurrency of its own', async () => {
  const source = `
class Pipe:
    def pipe(self, body):
        yield "One, "
        tell("blocked")
        yield "two"`;
  const pipe = await penstock.installPipe(source, { ...shared, policy: { concurrency: 1 } });
  const blocked = penstock.witness.hold('blocked');
  const first = ana.begin('Go', { model: pipe.id });
  await expect.poll(() => first.text).toBe('One, ');
  const second = bo.begin('Go', { model: pipe.id });
  await expect
    .poll(() => penstock.audit({ plugin_id: pipe.id, action: 'pipe.run' }))
    .toHaveLength(2);

  expect(await bo.chat('Hello', { model })).toMatchObject({ text: 'Hello' });
  expect((await penstock.anonymous.request('GET', '/ready')).status).toBe(200);
  expect(second.text).toBe('');

  blocked.open();
  await Promise.all([first.ended, second.ended]);
  expect([first.text, second.text]).toEqual(['One, two', 'One, two']);
});
