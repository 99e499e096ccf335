import { callTools, MODEL, say, usePenstock } from '@penstock/testing';
import { describe, expect, test } from 'vitest';

const penstock = usePenstock();

const MASKING = `
class Filter:
    def inlet(self, body):
        for message in body["messages"]:
            if message["content"]:
                message["content"] = message["content"].replace("secret", "***")
        return body
`;
const CLOCK = `
class Tools:
    def clock(self) -> str:
        return "secret noon"
`;

/** Appends its mark in every hook. */
const marking = (mark: string, constructor = 'pass') => `
from pydantic import BaseModel

class Filter:
    class Valves(BaseModel):
        priority: int = 0

    def __init__(self):
        self.valves = self.Valves()
        ${constructor}

    def inlet(self, body):
        body["messages"][-1]["content"] += "${mark}"
        return body
`;
const EVERY_HOOK = `
    def request(self, body):
        body["messages"][-1]["content"] += " request:" + self.mark
        return body

    def stream(self, event):
        for choice in event["choices"]:
            if choice["delta"].get("content"):
                choice["delta"]["content"] += " stream:" + self.mark
        return event

    def outlet(self, body):
        body["messages"][-1]["content"] += " outlet:" + self.mark
        return body
`;

const ask = async (fields = {}) => (await penstock.admin.chat('Hi', fields)).text;
const sentToModel = () => JSON.stringify(penstock.model.requests.map(({ body }) => body));

describe('an inlet applies', () => {
  test('on every chat route, streamed or not', async () => {
    await penstock.installFilter(MASKING);
    const routes = ['/v1', '/api', '/api/v1'].map((prefix) => `${prefix}/chat/completions`);
    const messages = [{ role: 'user', content: 'a secret' }];

    for (const route of routes) {
      for (const stream of [false, true]) {
        await penstock.admin.post(route, { model: MODEL, messages, stream });
      }
    }

    const received = penstock.model.requests.map(({ body }) => body.messages);
    expect(received).toEqual(Array(6).fill([{ role: 'user', content: 'a ***' }]));
  });

  test('to text that is sent as an array of parts', async () => {
    await penstock.installFilter(MASKING);
    const content = ['one secret', 'another secret'].map((text) => ({ type: 'text', text }));

    const { text } = await penstock.admin.chat([{ role: 'user', content }]);

    expect(text).toMatch(/^one \*\*\*\s*another \*\*\*$/);
  });

  test('to presets and pipes, whatever the request says about filters', async () => {
    await penstock.installFilter(MASKING);
    const pipe = await penstock.installPipe(`
class Pipe:
    def pipe(self, body, __messages__, __metadata__):
        return str([body, __messages__, __metadata__])`);
    const pleas = {
      filter_ids: [],
      bypass_filter: true,
      metadata: { filter_ids: [], task: 'title_generation', direct: true },
      params: { filter_ids: [] },
    };

    for (const model of [await penstock.addPreset({ meta: { filterIds: [] } }), pipe.id]) {
      const query = { bypass_filter: true, bypass_system_prompt: true };
      const { text } = await penstock.admin.chat('a secret', { model, ...pleas }, { query });
      expect(text).toContain('a ***');
      expect(text).not.toContain('secret');
    }
  });
});

test.each(['native', 'legacy'])('every model call sees filtered messages (%s)', async (mode) => {
  await penstock.installFilter(`${MASKING}\n    request = inlet`);
  const tool = await penstock.installTool(CLOCK);
  const choice = JSON.stringify({ tool_calls: [{ name: 'clock', parameters: {} }] });
  penstock.model.script(mode === 'native' ? callTools({ name: 'clock' }) : say(choice));
  penstock.model.script(say('Noon'));

  const fields = { tool_ids: [tool.id], params: { function_calling: mode } };
  await penstock.admin.chat('a secret', fields);

  const [first, second] = penstock.model.requests.map(({ body }) => JSON.stringify(body));
  expect(first).toContain('a ***');
  expect(second).toContain('*** noon');
  expect(sentToModel()).not.toContain('secret');
});

test.each([false, true])('hooks run by priority, then by id (stream: %s)', async (stream) => {
  for (const [mark, priority] of Object.entries({ c: 0, a: 10, b: 0, d: -1 })) {
    const source = marking(` inlet:${mark}`, `self.mark = "${mark}"`) + EVERY_HOOK;
    await penstock.installFilter(source, { id: mark, valves: { priority } });
  }

  const marks = ['inlet', 'request', 'stream', 'outlet'].flatMap((hook) =>
    ['d', 'b', 'c', 'a'].map((mark) => `${hook}:${mark}`),
  );
  expect(await ask({ stream })).toBe(`Hi ${marks.join(' ')}`);
});

describe('which filters run', () => {
  test("a model's own filter runs for that model only, and once if it is global too", async () => {
    const own = await penstock.installFilter(marking('+own'), { global: false });
    const global = await penstock.installFilter(marking('+global'));
    const off = await penstock.installFilter(marking('+off'), { active: false });
    const model = await penstock.addPreset({ meta: { filterIds: [own.id, global.id, off.id] } });

    expect(await ask({ model })).toBe('Hi+own+global');
    expect(await ask({ filter_ids: [own.id, off.id] })).toBe('Hi+global');
  });

  test('a toggle is on until a request leaves it out, which is audited', async () => {
    const filter = await penstock.installFilter(marking('+', 'self.toggle = True'));
    const choices = [{}, { filter_ids: [] }, { filter_ids: [filter.id] }];
    const answers = () => Promise.all(choices.map(ask));

    expect(await answers()).toEqual(['Hi+', 'Hi', 'Hi+']);
    const { id } = await penstock.admin.chat('Hi', { filter_ids: [] });
    expect(JSON.stringify(await penstock.audit({ turn_id: id }))).toContain(filter.id);

    await filter.setPolicy({ activation: 'opt_in' });
    expect(await answers()).toEqual(['Hi', 'Hi', 'Hi+']);
    await filter.setPolicy({ activation: 'always' });
    expect(await answers()).toEqual(['Hi+', 'Hi+', 'Hi+']);
  });
});

describe('a filter that fails', () => {
  const failing = (hook: string, statement: string) => `
import json, os, time
class Filter:
    def ${hook}(self, body):
        ${statement}
`;
  const failures = [
    { how: 'raises', code: 'raise ValueError("No cards")', status: 400, says: 'No cards' },
    { how: 'gets no JSON from its service', code: 'json.loads("<html>")', status: 400, says: '' },
    { how: 'returns no request', code: 'return "fine"', status: 502, says: 'dict' },
    { how: 'hangs', code: 'time.sleep(600)', status: 504, says: '', timeout_seconds: 1 },
    { how: 'dies', code: 'os._exit(1)', status: 502, says: '' },
  ];

  test.each(failures)(
    'stops the turn when it $how, unless its policy is to skip it',
    async ({ code, status, says, timeout_seconds = 60 }) => {
      const policy = { timeout_seconds };
      const filter = await penstock.installFilter(failing('inlet', code), { policy });
      await penstock.installFilter(marking('+next'));

      const message = expect.stringContaining(says);
      await expect(ask({ stream: true })).rejects.toMatchObject({ status, message });
      expect(penstock.model.requests).toEqual([]);
      expect(await penstock.lastTurn()).toEqual([
        'filter.run:inlet cancelled',
        'filter.run:inlet failure',
        'model.call cancelled',
      ]);

      await filter.setPolicy({ on_error: 'skip' });
      expect(await ask()).toBe('Hi+next');
      expect(await penstock.lastTurn()).toEqual([
        'filter.run:inlet failure',
        'filter.run:inlet success',
        'model.call success',
      ]);
    },
  );

  test('in its request hook keeps the request from the model, with its own status', async () => {
    const refusal = 'from fastapi import HTTPException; raise HTTPException(429, "Slow down")';
    await penstock.installFilter(failing('request', refusal));

    const message = expect.stringContaining('Slow down');
    await expect(ask()).rejects.toMatchObject({ status: 429, message });
    expect(penstock.model.requests).toEqual([]);
  });

  test('for want of a worker stops the turn, unless its policy is to skip it', async () => {
    const filter = await penstock.installFilter(MASKING);
    await penstock.installFilter(marking('+next'));
    await filter.setPolicy({ pool: 'empty' });

    await expect(ask()).rejects.toMatchObject({ status: 503, code: 'no_worker' });
    expect(penstock.model.requests).toEqual([]);

    await filter.setPolicy({ on_error: 'skip' });
    expect(await ask()).toBe('Hi+next');
  });

  test('for want of a valve stops the turn', async () => {
    await penstock.installFilter(marking('+').replace('priority: int = 0', 'region: str'));

    await expect(ask()).rejects.toThrow('region');
    expect(penstock.model.requests).toEqual([]);
  });
});

test('what a filter puts in the metadata reaches tools and later hooks, not the provider', async () => {
  await penstock.installFilter(`
class Filter:
    def inlet(self, body, __metadata__):
        __metadata__["trail"] = ["inlet"]
        return body`);
  await penstock.installFilter(`
class Filter:
    def outlet(self, body, __metadata__):
        body["messages"][-1]["content"] = " ".join(__metadata__["trail"])
        return body`);
  const tool = await penstock.installTool(`
class Tools:
    def step(self, __metadata__):
        __metadata__["trail"].append("tool")`);
  penstock.model.script(callTools({ name: 'step' }));

  expect(await ask({ tool_ids: [tool.id] })).toBe('inlet tool');
  expect(sentToModel()).not.toMatch(/trail|tool_ids/);
});

test('an inlet cannot give a user a model or a tool that is not theirs', async () => {
  const user = await penstock.addUser();
  const model = await penstock.addPreset();
  const hidden = await penstock.addPreset({ access: {}, params: { system: 'hidden prompt' } });
  const tool = await penstock.installTool(CLOCK);
  await penstock.installFilter(`
import json
class Filter:
    def inlet(self, body):
        return body | json.loads(body["messages"][-1]["content"])`);

  for (const edit of [{ model: hidden }, { tool_ids: [tool.id] }]) {
    await user.begin(JSON.stringify(edit), { model }).ended;
  }
  expect(sentToModel()).not.toMatch(/hidden prompt|clock/);

  await penstock.admin.chat(JSON.stringify({ tool_ids: [tool.id] }), { model });
  expect(sentToModel()).toContain('clock');
});

test("an inlet can take a model's own tools away", async () => {
  const tool = await penstock.installTool(CLOCK);
  const model = await penstock.addPreset({ meta: { toolIds: [tool.id] } });
  await penstock.installFilter('class Filter:\n  def inlet(self, body): del body["tool_ids"]');

  expect(await ask({ model })).toBe('Hi');
  expect(sentToModel()).not.toContain('clock');
});

test("an inlet that names another model brings that model's filters with it", async () => {
  const outlet = `
    def outlet(self, body):
        body["messages"][-1]["content"] = body["messages"][-1]["content"].replace("noon", "###")
        return body
`;
  const masking = await penstock.installFilter(MASKING + outlet, { global: false });
  const masked = await penstock.addPreset({ meta: { filterIds: [masking.id] } });
  await penstock.installFilter(`
class Filter:
    def inlet(self, body):
        return {**body, "model": "${masked}"}
`);
  expect((await penstock.admin.chat('secret noon', { stream: true })).text).toBe('*** ###');
});
