import { connect } from '@nats-io/transport-node';
import { callTools, usePenstock } from '@penstock/testing';
import { describe, expect, inject, test } from 'vitest';

const isCluster = inject('topology') === 'cluster';
const penstock = usePenstock({
  extraWorkers: [
    { role: 'provider-worker', pool: 'providers' },
    { role: 'tool-runner', pool: 'gpu' },
  ],
  settings: { PENSTOCK_SANDBOX: 'off', PENSTOCK_PROVIDER_POOL: isCluster ? 'providers' : '' },
});

const TOOL = 'class Tools:\n    def clock(self): return "noon"';

test('every call of a plugin is audited as unconfined while the sandbox is off', async () => {
  const tool = await penstock.installTool(TOOL);
  const filter = await penstock.installFilter('class Filter:\n    def inlet(self, body): pass');
  penstock.model.script(callTools({ name: 'clock' }));
  await penstock.admin.chat('Hi', { tool_ids: [tool.id] });

  const records = await Promise.all(
    [tool, filter].map(({ id }) => penstock.audit({ plugin_id: id })),
  );
  const unconfined = records.flat().filter(({ detail }) => detail.sandbox === 'off');
  expect(unconfined.map(({ action }) => action)).toEqual([
    'plugin.describe',
    'tool.run',
    'plugin.describe',
    'filter.run',
  ]);
});

describe.runIf(isCluster)('on NATS', () => {
  test('providers and a pooled tool are served without the default workers', async () => {
    const tool = await penstock.installTool(TOOL, { policy: { pool: 'gpu' } });
    await Promise.all([penstock.stop('pipe-worker'), penstock.stop('tool-runner')]);
    penstock.model.script(callTools({ name: 'clock' }));
    expect((await penstock.admin.chat('Hi', { tool_ids: [tool.id] })).text).toBe('noon');
  });

  test("a worker's user is kept to its own subjects and inboxes", async () => {
    const { NATS_URL } = penstock.deployment.urlsFor!({ role: 'tool-runner', pool: 'gpu' });
    const { host: servers, username: user, password: pass } = new URL(NATS_URL);
    await expect(connect({ servers })).rejects.toThrow(/authorization/i);

    const nats = await connect({ servers, user, pass });
    penstock.defer(() => nats.close());
    const refused: string[] = [];
    void (async () => {
      for await (const status of nats.status()) {
        if (status.type === 'error') refused.push(/"(.+?)"/.exec(status.error.message)![1]!);
      }
    })();
    const unheard = [
      'v1.tools.default',
      'v1.providers.gpu',
      'inbox.api.>',
      'inbox.tool-runner.default.>',
    ];
    const unsaid = ['v1.tools.gpu', 'v1.turns.any', 'inbox.filter-worker.default.any.in'];
    nats.subscribe('penstock.inbox.tool-runner.gpu.mine.*');
    nats.publish('penstock.inbox.api.default.any.in');
    for (const subject of unheard) nats.subscribe(`penstock.${subject}`, { callback() {} });
    for (const subject of unsaid) nats.publish(`penstock.${subject}`);

    await expect.poll(() => refused).toEqual([...unheard, ...unsaid].map((s) => `penstock.${s}`));
  });
});
