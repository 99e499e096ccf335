import { callTools, type Client, type Loose, say, usePenstock } from '@penstock/testing';
import { beforeAll, expect, test } from 'vitest';

const penstock = usePenstock();

const SLOW = `
import time
from pydantic import BaseModel

class Filter:
    class Valves(BaseModel):
        api_key: str = ""

    def __init__(self):
        self.valves = self.Valves()

    def inlet(self, body):
        time.sleep(0.02)
        body["messages"][-1]["content"] += " with " + self.valves.api_key
        return body

    def stream(self, event):
        delta = event["choices"][0]["delta"]
        delta["content"] = (delta.get("content") or "").replace("cat", "dog")
        return event
`;
const MASK = `
"""
icon_url: data:text/html,<script>alert(1)</script>
"""
class Filter:
    toggle = True

    def inlet(self, body):
        return body

    def outlet(self, body):
        answer = body["messages"][-1]
        if "boom" in answer["content"]:
            raise ValueError(answer["content"])
        answer["content"] = answer["content"].replace("hunter2", "***")
        return body
`;
const PLAYGROUND = { stream: true, include_events: true, include_changes: true };

let model: string;
let user: Client;

beforeAll(async () => {
  await Promise.all([
    penstock.installFilter(SLOW, { id: 'a_slow', valves: { api_key: 'sk-valve' } }),
    penstock.installFilter(MASK, { id: 'b_mask' }),
  ]);
  [model, user] = [await penstock.addPreset(), await penstock.addUser()];
});

test('a timeline has each step at its real start, for its user and those who read the audit', async () => {
  const { id } = await user.chat('Hello', { model });
  const path = `/api/v1/turns/${id}`;
  const { steps } = await user.get(path);
  expect(
    steps.map((step: Loose) => [step.plugin_id ?? step.model, step.hook, step.outcome]),
  ).toEqual([
    ['a_slow', 'inlet', 'success'],
    ['b_mask', 'inlet', 'success'],
    [model, null, 'success'],
    ['a_slow', 'stream', 'success'],
    ['b_mask', 'outlet', 'success'],
  ]);
  expect(steps[0].plugin_version).toMatch(/^[0-9a-f]{64}$/);
  expect(steps[1].start_ms - steps[0].start_ms).toBeCloseTo(steps[0].duration_ms, 1);

  const statusFor = async (role: string) =>
    (await (await penstock.addUser({ role })).request('GET', path)).status;
  expect([await statusFor('author'), await statusFor('auditor')]).toEqual([404, 200]);
});

test('a timeline gives its user nothing that an outlet withheld', async () => {
  penstock.model.script(callTools({ name: 'hunter2', arguments: {} }), say('boom hunter2'));
  const error: Loose = await user
    .chat('Hello', { model, tool_ids: ['builtin:notes'] })
    .catch((thrown) => thrown);
  const path = `/api/v1/turns/${error.headers.get('x-turn-id')}`;
  const own = await user.get(path);
  expect(own.steps.at(-1)).toMatchObject({ outcome: 'failure', error: { code: 'plugin_error' } });
  expect(JSON.stringify(own)).not.toContain('hunter2');
  expect(JSON.stringify(await penstock.admin.get(path))).toContain('hunter2');
});

test("statistics count each plugin's calls, errors and time, in the interval they fell in", async () => {
  const read = (query: string) => penstock.admin.get(`/api/v1/audit/statistics?${query}`);
  const { total: before } = await read('plugin_id=b_mask');
  penstock.model.script(say('Fine'), say('boom'));
  await user.chat('Hello', { model });
  await expect(user.chat('Hello', { model })).rejects.toThrow('b_mask');

  const { total, series, plugins, counted_since } = await read('plugin_id=b_mask&hours=1');
  expect(total).toMatchObject({ calls: before.calls + 4, errors: before.errors + 1 });
  expect(plugins).toEqual([{ plugin_id: 'b_mask', action: 'filter.run', ...total }]);
  expect(counted_since).toBeNull();
  const recent = series.filter(({ time }: Loose) => Date.now() - Date.parse(time) < 600_000);
  expect(recent.reduce((sum: number, { calls }: Loose) => sum + calls, 0)).toBe(total.calls);
  expect((await read('plugin_id=a_slow')).total.p95_ms).toBeGreaterThanOrEqual(20);
  expect(await read('plugin_id=absent')).toMatchObject({ total: { calls: 0 }, plugins: [] });
  await expect(read('hours=9999')).rejects.toThrow(/422.*hours/);
});

test('a playground turn shows what each filter changed, and stores none of it', async () => {
  const changesFor = async (caller: Client) => {
    penstock.model.script(say('A cat knows ', 'hunter2'));
    const { id, events, text } = await caller.chat('Hello', { model, ...PLAYGROUND });
    expect(text).toBe('A dog knows ***');
    expect(JSON.stringify(await penstock.audit({ turn_id: id }))).not.toMatch(/hunter2|Hello/);
    return (events.at(-1) as Loose).data.changes;
  };
  const inlets = [
    { changed: true, after: expect.stringMatching(/\[user\] Hello with (?!sk-valve)/) },
    { changed: false },
  ];
  expect(await changesFor(penstock.admin)).toMatchObject([
    ...inlets,
    { before: 'A cat knows hunter2', after: 'A dog knows hunter2' },
    { before: expect.stringMatching(/hunter2$/), after: expect.stringMatching(/\*\*\*$/) },
  ]);
  expect(penstock.model.requests[0]!.body).not.toHaveProperty('include_changes');

  const authors = await changesFor(await penstock.addUser({ role: 'author' }));
  expect(authors).toMatchObject([...inlets, { changed: true }, { changed: true }]);
  expect(JSON.stringify(authors)).not.toContain('hunter2');
});

test('changes are refused to a user, and in a saved chat', async () => {
  await expect(user.chat('Hello', { model, ...PLAYGROUND })).rejects.toMatchObject({ status: 403 });
  const saved = { ...PLAYGROUND, chat_id: await penstock.admin.newChat() };
  await expect(penstock.admin.chat('Hello', saved)).rejects.toMatchObject({ status: 400 });
});

test('a saved chat says what holds its answer, and an icon that is no picture is dropped', async () => {
  const chat_id = await user.newChat();
  const { id, events } = await user.chat('Hello', {
    model,
    chat_id,
    stream: true,
    include_events: true,
  });
  expect(events).toEqual([
    { type: 'filter:held', data: { filters: [{ id: 'b_mask', name: 'b_mask' }] } },
  ]);
  expect(await user.answerIn(chat_id)).toMatchObject({ turn: id });
  const { filters } = await user.get(`/v1/models/${model}`);
  expect(filters).toMatchObject([{ id: 'b_mask', default_on: true, icon: null }]);
});
