import { once } from 'node:events';
import { request, type ServerResponse } from 'node:http';
import { text } from 'node:stream/consumers';

import { callTools, gate, MODEL, OtlpReceiver, say, usePenstock } from '@penstock/testing';
import { beforeAll, expect, test } from 'vitest';

const receiver = await OtlpReceiver.start();
const penstock = usePenstock({
  monitored: true,
  extraWorkers: ['tool-runner'],
  settings: {
    ...receiver.settings,
    OTEL_TRACES_EXPORTER: 'otlp',
    OTEL_BSP_SCHEDULE_DELAY: '100',
    PENSTOCK_MAX_TURNS: '8',
  },
});
const isCluster = penstock.topology === 'cluster';

const TOOL = `
import os
class Tools:
    def work(self, word: str):
        tell(word)
        return str(os.getpid())`;

beforeAll(async () => {
  const source = 'class Filter:\n    def inlet(self, body): return body';
  await penstock.installFilter(source, { id: 'guard' });
  await penstock.installTool(TOOL, { id: 'mill', witnessed: true, policy: { concurrency: 1 } });
});

/** The question is the tool's argument, and the answer is the id of the tool's process. */
function useTool(word: string, headers = {}) {
  penstock.model.always(({ body: { messages } }) => {
    const { role, content } = messages.at(-1);
    return role === 'tool'
      ? say(content)
      : callTools({ name: 'work', arguments: { word: content } });
  });
  return penstock.admin.chat(word, { tool_ids: ['mill'] }, { headers });
}

const runners = async (): Promise<{ state: string }[]> =>
  (await penstock.admin.get('/api/v1/workers')).filter(({ role }: any) => role === 'tool-runner');

test("one trace leads from the caller's span through the workers to each step", async () => {
  const [trace, caller] = ['ab'.repeat(16), 'cd'.repeat(8)];

  await useTool('a private word', { traceparent: `00-${trace}-${caller}-01` });

  const spans = () => receiver.spans.filter(({ traceId }) => traceId === trace);
  await expect
    .poll(() => new Set(spans().map(({ name }) => name)))
    .toEqual(
      new Set([
        'POST /v1/chat/completions',
        'process filters',
        'process providers',
        'process tools',
        'filter.run guard',
        `model.call ${MODEL}`,
        'tool.run mill',
      ]),
    );
  const [root, ...others] = spans().toSorted((a) => (a.parentSpanId === caller ? -1 : 1));
  expect(new Set(others.map(({ parentSpanId }) => parentSpanId))).toEqual(new Set([root!.spanId]));
  expect(JSON.stringify(receiver.spans)).not.toContain('private word');
});

test('metrics count steps by plugin and pool, tokens, and work in flight', async () => {
  await useTool('counted');
  const held = gate();
  penstock.model.always(say('Hel', held, 'lo'));
  const turn = penstock.admin.begin('Hi');
  await expect.poll(() => turn.text).toBe('Hel');

  const metrics = await penstock.metrics();
  held.open();
  await turn.ended;

  expect(metrics).toMatch(
    /penstock_step_duration_seconds_count{action="tool.run",plugin="mill",model="",pool="default",outcome="success"} [12]/,
  );
  expect(metrics).toMatch(/penstock_tokens_total{model="[^"]+",type="output"} \d/);
  expect(metrics).toContain('penstock_turns_running 1');
  expect(metrics).toMatch(/penstock_worker_sessions{role="pipe-worker",pool="default"} [1-9]/);
  expect(metrics).toContain('penstock_plugin_calls_queued{plugin="mill",pool="default"} 0');
});

test.runIf(isCluster)('a full worker gets no work while another has room', async () => {
  await expect.poll(runners).toHaveLength(2);
  const held = penstock.witness.hold('long');
  const long = useTool('long');
  await expect.poll(runners).toContainEqual(expect.objectContaining({ state: 'full' }));

  const others = new Set<string>();
  for (let count = 0; count < 8; count++) {
    await expect.poll(runners).toContainEqual(expect.objectContaining({ state: 'ready' }));
    others.add((await useTool('short')).text);
  }
  held.open();

  expect(others.size).toBe(1);
  expect(others).not.toContain((await long).text);
});

test.runIf(isCluster)(
  'a new filter-worker has loaded the global filters when it is ready',
  async () => {
    await penstock.stop('filter-worker');
    await penstock.start('filter-worker');

    const loads = await penstock.audit({ action: 'plugin.load' });
    expect(loads).toMatchObject([{ plugin_id: 'guard', outcome: 'success' }]);
  },
);

test('a turn beyond the most that a replica takes is refused before anything runs', async () => {
  const held = gate();
  penstock.model.always(say('Hel', held, 'lo'));
  const turns = Array.from({ length: 8 }, () => penstock.admin.begin('Hi'));
  await expect.poll(() => turns.every((turn) => turn.text)).toBe(true);

  const error = await penstock.admin.begin('Hi').ended;
  held.open();

  expect([error.status, error.headers.get('retry-after')]).toEqual([503, '1']);
  expect(error.message).toContain('PENSTOCK_MAX_TURNS');
  expect(await Promise.all(turns.map((turn) => turn.ended))).toEqual(turns.map(() => undefined));
  expect(penstock.model.requests).toHaveLength(8);
});

test('a client that does not read holds its own model back, and nobody else', async () => {
  const [PIECES, piece] = [1000, 'x'.repeat(64 * 1024)];
  let sent = 0;
  const steps = Array.from({ length: PIECES }, () => [piece, drained(() => sent++)]).flat();
  penstock.model.script(say(...steps));
  const { url, token } = penstock.admin;
  const headers = { authorization: `Bearer ${token}`, 'content-type': 'application/json' };
  const slow = request(`${url}/v1/chat/completions`, { method: 'POST', headers });
  slow.end(
    JSON.stringify({ model: MODEL, stream: true, messages: [{ role: 'user', content: 'Go' }] }),
  );
  const [response] = await once(slow, 'response');

  let before;
  do {
    before = sent;
    for (let count = 0; count < 5; count++)
      expect((await penstock.admin.chat('Hi')).text).toBe('Hi');
  } while (sent !== before);

  expect(sent).toBeLessThan(PIECES / 2);
  slow.destroy();
  await expect(text(response)).rejects.toThrow('aborted');
});

function drained(then: () => void) {
  return async (response: ServerResponse) => {
    if (response.writableNeedDrain) await once(response, 'drain');
    then();
  };
}

test('a replica that is told to stop is not ready, and sends new turns elsewhere', async () => {
  const held = gate();
  penstock.model.script(say('Hel', held, 'lo'));
  const turn = penstock.admin.begin('Hi');
  await expect.poll(() => turn.text).toBe('Hel');

  const stopped = penstock.stop('api');
  await expect.poll(async () => (await penstock.admin.request('GET', '/ready')).status).toBe(503);
  const error = await penstock.admin.begin('Hi').ended;
  held.open();

  expect([error.status, error.headers.get('retry-after')]).toEqual([503, '1']);
  expect([await turn.ended, turn.text]).toEqual([undefined, 'Hello']);
  await stopped;
});
