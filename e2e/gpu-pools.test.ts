import { mkdtempSync, readFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import path from 'node:path';

import { usePenstock } from '@penstock/testing';
import { afterAll, beforeAll, expect, test, vi } from 'vitest';

import { writeTinyModel } from './tiny-model.fixture.ts';

const models = mkdtempSync(path.join(tmpdir(), 'penstock-models-'));
writeTinyModel(path.join(models, 'tiny'));
afterAll(() => rmSync(models, { recursive: true }));

const gpu = { gpu: true, models_dir: models, memory_mb: 1024, concurrency: 1, queue: 1 };
const penstock = usePenstock({
  extraWorkers: [{ role: 'filter-worker', pool: 'gpu' }],
  settings: { PENSTOCK_POOLS: JSON.stringify({ gpu }), PENSTOCK_PLUGIN_IDLE_SECONDS: '0.1' },
});

const PATIENTLY = { timeout: 60_000 };
beforeAll(() =>
  vi.waitFor(
    () => expect(penstock.logs()).toMatch(/"filter-worker","pool":"gpu".*ready/),
    PATIENTLY,
  ),
);

const loadsOf = async ({ id }: { id: string }) =>
  (await penstock.audit({ plugin_id: id, action: 'plugin.load' })).map(({ outcome }) => outcome);

test(
  'the example masks names with a model that its pool has loaded once',
  { timeout: 180_000 },
  async () => {
    // The build for CUDA is hundreds of megabytes, and imports under the same name.
    const source = readFileSync(
      new URL('../examples/name_redaction_pipeline.py', import.meta.url),
      'utf8',
    ).replace('onnxruntime-gpu', 'onnxruntime');
    const filter = await penstock.installFilter(source, {
      policy: { pool: 'gpu' },
      valves: { model: 'tiny' },
    });
    await expect.poll(() => loadsOf(filter), PATIENTLY).toEqual(['success']);

    const filler = 'and so on '.repeat(300);
    const answers = [
      await penstock.admin.chat('Did Ada Lovelace meet Adaline in Recife?'),
      await penstock.admin.chat(`${filler}said Ada.`),
    ];

    expect(answers.map(({ text }) => text)).toEqual([
      'Did [PER] meet [PER] in [LOC]?',
      `${filler}said [PER].`,
    ]);
    const printed = async () => JSON.stringify(await penstock.admin.get(`${filter.path}/logs`));
    await expect
      .poll(async () => (await printed()).match(/Loaded tiny on \w+/g), PATIENTLY)
      .toHaveLength(1);
    expect(await loadsOf(filter)).toEqual(['success']);
  },
);

test("only the pool's plugins get its sandbox, its models and its limits", async () => {
  const source = `
import os

class Filter:
    def inlet(self, body):
        seen = []
        for file in ["/proc/self/maps", "${models}/tiny/config.json"]:
            try:
                open(file).close()
                seen.append("readable")
            except PermissionError:
                seen.append("denied")
        body["messages"][-1]["content"] = " ".join(seen)
        return body`;
  const filter = await penstock.installFilter(source);
  expect((await penstock.admin.chat('Hi')).text).toBe('denied denied');

  const policy = await filter.setPolicy({ pool: 'gpu', concurrency: 3 });

  expect(policy).toMatchObject({ memory_mb: 1024, concurrency: 3, timeout_seconds: 60 });
  expect((await penstock.admin.chat('Hi')).text).toBe('readable readable');
  // Saving loads the source too, so that also happens in the pool.
  await filter.update(`${source}\nopen(os.environ["MODELS_DIR"] + "/tiny/config.json")`);
});

test('a call beyond the queue is refused, and those in it are served', async () => {
  const source = 'class Filter:\n    def inlet(self, body): tell("working")';
  const filter = await penstock.installFilter(source, { witnessed: true, policy: { pool: 'gpu' } });
  await expect.poll(async () => (await loadsOf(filter)).at(-1), PATIENTLY).toBe('success');
  const working = penstock.witness.hold('working');
  const first = penstock.admin.begin('Hi');
  await working.reached;

  const others = [penstock.admin.begin('Hi').ended, penstock.admin.begin('Hi').ended];
  expect(await Promise.race(others)).toMatchObject({ status: 429, code: 'overloaded' });
  working.open();

  expect((await Promise.all([first.ended, ...others])).filter(Boolean)).toHaveLength(1);
});

test.runIf(penstock.topology === 'cluster')(
  'a new worker takes no turn until it has loaded',
  async () => {
    const source = `
class Pipeline:
    type = "filter"

    async def on_startup(self): tell("loading")

    async def inlet(self, body, user): return body`;
    const filter = await penstock.installFilter(source, {
      witnessed: true,
      policy: { pool: 'gpu' },
    });
    await expect.poll(async () => (await loadsOf(filter)).at(-1), PATIENTLY).toBe('success');
    const worker = penstock.deployment.services.get('filter-worker-2')!;
    await worker.stop();

    const loading = penstock.witness.hold('loading');
    let isReady = false;
    const starting = worker.start().then(() => (isReady = true));
    await loading.reached;
    await expect(penstock.admin.chat('Hi')).rejects.toMatchObject({ code: 'no_worker' });
    expect(isReady).toBe(false);

    loading.open();
    await starting;
    expect((await penstock.admin.chat('Hi')).text).toBe('Hi');
  },
);
