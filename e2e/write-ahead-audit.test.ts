import { createHash } from 'node:crypto';

import { callTools, httpError, say, usePenstock } from '@penstock/testing';
import { describe, expect, test } from 'vitest';

const penstock = usePenstock();

const FILTER = `
class Filter:
    def inlet(self, body):
        tell("inlet")
        return body

    def stream(self, event):
        return event

    def outlet(self, body):
        tell("outlet")
        return body
`;
const TOOLS = `
class Tools:
    def first(self):
        tell("first")

    def second(self):
        raise ValueError("NUL \\0 and half a pair \\ud800")
`;
const witnessed = { witnessed: true };

test('a record is stored before its code runs, and closed before the caller hears the end', async () => {
  await penstock.installFilter(FILTER, witnessed);
  const tool = await penstock.installTool(TOOLS, witnessed);
  const [inlet, first] = [penstock.witness.hold('inlet'), penstock.witness.hold('first')];
  penstock.model.script(callTools({ name: 'first' }));

  const turn = penstock.admin.begin('Go', { tool_ids: [tool.id] });

  await inlet.reached;
  expect(await penstock.lastTurn()).toEqual([
    'filter.run:inlet started',
    'filter.run:outlet started',
    'filter.run:stream started',
    'model.call started',
  ]);
  inlet.open();
  await first.reached;
  expect(await penstock.lastTurn()).toContain('tool.run:first started');
  first.open();
  expect(await turn.ended).toBeUndefined();
  expect(await penstock.lastTurn()).toEqual([
    'filter.run:inlet success',
    'filter.run:outlet success',
    'filter.run:stream success',
    'model.call success',
    'model.call success',
    'tool.run:first success',
  ]);
});

test("each round's calls have records of their own, under the turn's id", async () => {
  const source = TOOLS.replace('tell("first")', 'return "a private result"');
  const tool = await penstock.installTool(source);
  penstock.model.script(callTools({ name: 'first' }), callTools({ name: 'second' }), say('Done'));

  const fields = { stream: true, tool_ids: [tool.id] };
  const { id } = await penstock.admin.chat('a private question', fields);

  const records = await penstock.audit({ turn_id: id });
  const version = createHash('sha256').update(source).digest('hex');
  const run = { action: 'tool.run', plugin_id: tool.id, plugin_version: version };
  const call = { action: 'model.call', outcome: 'success' };
  expect(records.filter(({ action }) => action === 'model.call')).toMatchObject([call, call, call]);
  expect(records.filter(({ action }) => action !== 'model.call')).toMatchObject([
    { ...run, hook: 'first', outcome: 'success' },
    { ...run, hook: 'second', outcome: 'failure' },
  ]);
  expect(new Set(records.map((record) => record.id)).size).toBe(5);
  for (const record of records) {
    expect(record).toMatchObject({ actor: { id: penstock.admin.id }, turn_id: id });
    expect(record.duration_ms).toBeGreaterThan(0);
  }
  expect(JSON.stringify(records)).not.toContain('a private');
});

test("a pipe is recorded, with the tools that it calls and its caller's credential", async () => {
  const tool = await penstock.installTool(TOOLS, witnessed);
  const pipe = await penstock.installPipe(`
class Pipe:
    async def pipe(self, body, __tools__):
        return await __tools__["first"]["callable"]()`);
  const first = penstock.witness.hold('first');
  const { api_key } = await penstock.admin.post('/api/v1/auths/api_key');
  const fields = { model: pipe.id, tool_ids: [tool.id] };

  const turn = penstock.withToken(api_key).begin('Go', fields);
  await first.reached;
  expect(await penstock.lastTurn()).toEqual(['pipe.run started', 'tool.run:first started']);
  first.open();
  await turn.ended;
  await penstock.admin.chat('Go', fields);

  const [withKey, withSession] = await penstock.audit({ plugin_id: pipe.id, action: 'pipe.run' });
  const run = { outcome: 'success', actor: { id: penstock.admin.id } };
  expect([withKey, withSession]).toMatchObject([run, run]);
  expect(withKey.actor.auth).not.toBe(withSession.actor.auth);
});

test('a failed model call is a failure, and what it kept from running is cancelled', async () => {
  await penstock.installFilter(FILTER, witnessed);
  penstock.model.script(httpError(500));

  await expect(penstock.admin.chat('Go')).rejects.toThrow('answered 500');

  expect(await penstock.lastTurn()).toEqual([
    'filter.run:inlet success',
    'filter.run:outlet cancelled',
    'filter.run:stream cancelled',
    'model.call failure',
  ]);
});

describe('when a record cannot be stored', () => {
  async function refuseRecords(condition: string) {
    await penstock.sql(
      `ALTER TABLE audit_records ADD CONSTRAINT broken CHECK (NOT (${condition})) NOT VALID`,
    );
    const mend = () => penstock.sql('ALTER TABLE audit_records DROP CONSTRAINT IF EXISTS broken');
    penstock.defer(mend);
  }
  const unavailable = { status: 503, code: 'audit_unavailable' };

  test('no filter, model or tool runs', async () => {
    const filter = await penstock.installFilter(FILTER, witnessed);
    const tool = await penstock.installTool(TOOLS, witnessed);
    await refuseRecords(`coalesce(plugin_id, '') <> '' AND action LIKE '%.run'`);

    await expect(penstock.admin.chat('Go', { stream: true })).rejects.toMatchObject(unavailable);
    expect(penstock.model.requests).toEqual([]);

    await filter.remove();
    penstock.model.script(callTools({ name: 'first' }));
    const turn = penstock.admin.chat('Go', { tool_ids: [tool.id] });
    await expect(turn).rejects.toMatchObject(unavailable);
    expect(penstock.witness.heard).toEqual([]);
  });

  test('the caller is not told that the turn succeeded', async () => {
    await refuseRecords(`action = 'model.call' AND outcome = 'success'`);

    for (const stream of [false, true]) {
      const turn = penstock.admin.begin('Go', { stream });
      expect(await turn.ended).toMatchObject({ code: 'audit_unavailable' });
      expect(turn.finishReason).toBeUndefined();
    }
  });

  test.runIf(penstock.topology === 'cluster')(
    'because the database is down, turns are refused until it is back',
    async () => {
      await penstock.installFilter(FILTER, witnessed);
      await penstock.admin.chat('Warm up');
      penstock.witness.reset();
      await penstock.stop('postgres');

      await expect(penstock.admin.chat('Go')).rejects.toMatchObject({ status: 503 });
      expect(penstock.witness.heard).toEqual([]);

      await penstock.start();
      expect(await penstock.admin.chat('Go')).toMatchObject({ text: 'Go' });
    },
  );
});

test('a record that a crash left open is closed as a failure of unknown effect', async () => {
  const tool = await penstock.installTool(TOOLS, witnessed);
  const first = penstock.witness.hold('first');
  penstock.model.script(callTools({ name: 'first' }));
  const turn = penstock.admin.begin('Go', { tool_ids: [tool.id] });
  await first.reached;

  await penstock.kill('api');
  expect(await turn.ended).toBeInstanceOf(Error);
  await penstock.start();

  await expect
    .poll(() => penstock.audit({ plugin_id: tool.id, action: 'tool.run' }), { timeout: 30_000 })
    .toMatchObject([{ outcome: 'failure', detail: { effect: 'unknown' } }]);
  expect(penstock.witness.heard).toEqual(['first']);
});
