import { freePort } from '@penstock/local-cluster';
import { callTools, OtlpReceiver, usePenstock } from '@penstock/testing';
import { execaNode } from 'execa';
import { afterEach, expect, inject, test } from 'vitest';

const siem = await OtlpReceiver.start();
const metricsPort = await freePort();
const isEmbedded = inject('topology') === 'embedded';
const penstock = usePenstock({
  settings: {
    ...siem.settings,
    PENSTOCK_AUDIT_CONTENT: 'redacted',
    OTEL_EXPORTER_OTLP_HEADERS: 'authorization=Splunk%20abc',
    PENSTOCK_METRICS_PORT: isEmbedded ? String(metricsPort) : '',
  },
});
afterEach(() => void (siem.judge = () => undefined));

const status = () => penstock.admin.get('/api/v1/audit/status');
const ofTurn = (id: string) => siem.with('penstock.turn.id', id);

test('a turn reaches the SIEM as OCSF events, with what its plugin printed', async () => {
  const tool = await penstock.installTool('class Tools:\n    def clock(self): print("tick")');
  penstock.model.script(callTools({ name: 'clock' }));
  const traceId = 'ab'.repeat(16);
  const { body } = await penstock.admin.request(
    'POST',
    '/v1/chat/completions',
    {
      model: penstock.model.models[0],
      messages: [{ role: 'user', content: 'Hi' }],
      tool_ids: [tool.id],
    },
    { traceparent: `00-${traceId}-${'cd'.repeat(8)}-01` },
  );
  await expect.poll(() => ofTurn(body.id)).toHaveLength(4);

  const user = { uid: penstock.admin.id, name: penstock.admin.email };
  expect(siem.headers.authorization).toBe('Splunk abc');
  expect(siem.with('gen_ai.tool.name', 'clock')).toMatchObject([
    {
      scope: 'penstock.audit',
      traceId,
      attributes: { 'gen_ai.operation.name': 'execute_tool', 'penstock.plugin.id': tool.id },
      body: { class_uid: 6003, status_id: 1, actor: { user }, src_endpoint: { ip: '127.0.0.1' } },
    },
  ]);
  expect(ofTurn(body.id).filter(({ scope }) => scope === 'penstock.plugins')).toMatchObject([
    { body: 'tick', attributes: { 'user.id': user.uid } },
  ]);
  expect(siem.with('penstock.action', 'auth.signin')[0]!.body).toMatchObject({
    class_uid: 3002,
    user,
  });
  expect(siem.with('penstock.action', 'plugin.create').at(-1)!.body).toMatchObject({
    class_uid: 3004,
    entity: { uid: tool.id },
  });
});

test('arguments, results, questions and answers are recorded by size and digest', async () => {
  const tool = await penstock.installTool(`
class Tools:
    async def send(self, to: str, __event_call__):
        return str(await __event_call__({"type": "confirmation", "data": {"message": to}}))
`);
  penstock.model.script(callTools({ name: 'send', arguments: { to: 'a@example.com' } }));
  const { id } = await penstock.admin.chat('a private matter', { tool_ids: [tool.id] });

  const records = await penstock.audit({ turn_id: id });
  const digest = expect.stringMatching(/^[\da-f]{64}$/);
  expect(Object.fromEntries(records.map(({ action, detail }) => [action, detail]))).toMatchObject({
    'tool.run': {
      input: { bytes: 22, digest, content: '{"to":"[e-mail]"}' },
      output: { content: 'False' },
    },
    'question.ask': { input: { content: '{"message":"[e-mail]"}' } },
    'question.answer': { answered: false, confirmed: false },
    'model.call': { input: { digest }, output: { bytes: 5, digest } },
  });
  expect(JSON.stringify(records)).not.toContain('private matter');
});

test('an outage and a killed exporter lose nothing, and show as lag', async () => {
  siem.judge = () => ({ status: 503, headers: { 'retry-after': '1' } });
  const { id } = await penstock.admin.chat('Hi');
  await expect.poll(async () => (await status()).last_error).toContain('503');
  expect((await status()).lag_seconds).toBeGreaterThan(0);
  if (isEmbedded) {
    const metrics = await (await fetch(`http://127.0.0.1:${metricsPort}/metrics`)).text();
    expect(metrics).toMatch(/^penstock_audit_export_backlog\S* [1-9]/m);
  }

  await penstock.kill('jobs');
  siem.judge = () => undefined;
  await penstock.start('jobs');
  await expect.poll(() => ofTurn(id), { timeout: 30_000 }).toHaveLength(1);
  const sequences = new Set(siem.records.map(({ attributes }) => attributes['penstock.sequence']));
  sequences.delete(undefined);
  expect([...sequences]).toEqual(Array.from(sequences, (_, at) => at + 1));
});

test('what the receiver rejects is not sent again, but is reported and can be replayed', async () => {
  const since = new Date().toISOString();
  const offers: unknown[] = [];
  siem.judge = (records) => {
    const calls = records.filter(
      ({ attributes }) => attributes['penstock.action'] === 'model.call',
    );
    offers.push(...calls);
    return calls.length > 0 ? { status: 400 } : undefined;
  };
  const { id } = await penstock.admin.chat('Hi');
  await expect.poll(() => siem.with('penstock.action', 'audit.export_refused')).toHaveLength(1);
  expect(offers).toHaveLength(1);
  expect((await status()).refused_from).toBeGreaterThan(0);

  siem.judge = () => undefined;
  await penstock.admin.post('/api/v1/audit/replay', { since });
  await expect.poll(() => ofTurn(id)).toHaveLength(1);
});

test("records are found by user and time, and exported with users' text as text", async () => {
  const user = await penstock.addUser({ email: '=1+1@example.com' });
  const key = await user.post('/api/v1/auths/api_keys', { name: 'Script' });
  const since = new Date().toISOString();
  const { id } = await penstock
    .withToken(key.api_key)
    .chat('Hi', { model: await penstock.addPreset() });
  const find = async (query: string) => (await penstock.admin.get(`/api/v1/audit?${query}`)).items;
  expect(await find(`user_id=${user.id}&since=${since}`)).toMatchObject([{ turn_id: id }]);
  expect(await find(`turn_id=${id}&until=${since}`)).toEqual([]);

  const download = async (format: string) => {
    const url = `${penstock.admin.url}/api/v1/audit/export?format=${format}&turn_id=${id}`;
    return (
      await fetch(url, { headers: { authorization: `Bearer ${penstock.admin.token}` } })
    ).text();
  };
  expect(JSON.parse(await download('jsonl'))).toMatchObject({
    actor: { email: '=1+1@example.com' },
  });
  const csv = await download('csv');
  expect(csv).toMatch(/^id,time,action,actor\.id,.*\r\n.*,'=1\+1@example\.com,/);
  expect(csv).toContain(`,${key.id},`);
  expect(await penstock.audit({ action: 'audit.export' })).toHaveLength(2);
});

test('`penstock audit verify` names the first record that was altered', async () => {
  expect(await penstock.admin.get('/api/v1/audit/verify')).toMatchObject({ ok: true, first: 1 });
  await penstock.stop();
  await penstock.sql("UPDATE audit_chain SET action = 'nothing' WHERE sequence IN (2, 5)");
  const env = {
    PENSTOCK_DATA_DIR: penstock.dataDir,
    DATABASE_URL: penstock.deployment.databaseUrl ?? '',
  };
  const { exitCode, stdout } = await execaNode(inject('build').entry, ['audit', 'verify'], {
    env,
    reject: false,
  });
  expect([exitCode, stdout]).toEqual([
    1,
    expect.stringMatching(/^Record 2 \(.+\) has been altered/),
  ]);
});
