// The queue of each topology, held to the same promises.
import { once } from 'node:events';
import { cp, mkdtemp, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import path from 'node:path';

import { openEmbedded } from '@penstock/db';
import { DatabaseQueue, type JobQueue } from '@penstock/job-queue';
import { RedisQueue } from '@penstock/job-queue/redis';
import { localServers } from '@penstock/local-cluster';
import { log } from '@penstock/logging';
import type { Job, Jobs } from '@penstock/protocol';
import { afterAll, beforeAll, expect, inject, onTestFinished, test } from 'vitest';
import { z } from 'zod';

let open: <Known extends Jobs>(known: Known, deployment?: string) => JobQueue<Known>;
let close: () => Promise<void>;
const folder = await mkdtemp(path.join(tmpdir(), 'penstock-queue-'));

beforeAll(async () => {
  log.level = 'silent';
  if (inject('topology') === 'cluster') {
    const jobsService = { role: 'jobs', pool: 'default' } as const;
    const { daemons, urlsFor } = await localServers(folder, [jobsService], { durable: false });
    const redis = daemons.find(({ name }) => name === 'redis')!;
    await redis.start();
    [open, close] = [
      (known, deployment = 'ours') =>
        new RedisQueue(known, [urlsFor(jobsService).REDIS_URL], deployment),
      () => redis.stop(),
    ];
  } else {
    await cp(inject('build').template!, folder, { recursive: true });
    const database = await openEmbedded(folder);
    [open, close] = [(known) => new DatabaseQueue(known, database), () => database.close()];
  }
});
afterAll(async () => {
  await close();
  await rm(folder, { recursive: true });
});

let jobsDefined = 0;

/** A kind of job that no other test has, and a queue for it. */
function define(job: Partial<Job> = {}) {
  const name = `job-${++jobsDefined}`;
  const queue = open({ [name]: { payload: z.unknown(), attempts: 1, concurrency: 1, ...job } });
  onTestFinished(() => queue.close());
  return {
    queue,
    add: (payload: unknown) => queue.add(name, payload),
    work: async (handler: (payload: unknown, stopping: AbortSignal) => unknown) => {
      const worker = await queue.work({
        [name]: async (...args) => {
          await handler(...args);
        },
      });
      onTestFinished(worker.close);
      return worker;
    },
  };
}

test('a job without a handler stops start-up', async () => {
  await expect(define().queue.work({})).rejects.toThrow(`apps/jobs for: job-${jobsDefined}.`);
});

test('jobs wait for a worker, and each goes to one of them', async () => {
  const { add, work } = define();
  const seen: unknown[] = [];
  const payloads = ['text', 7, { nested: ['é\0'] }, null];
  for (const payload of payloads) await add(payload);
  await Promise.all([work((one) => seen.push(one)), work((one) => seen.push(one))]);
  await add('last');
  await expect.poll(() => seen).toEqual(expect.arrayContaining([...payloads, 'last']));
  expect(seen).toHaveLength(5);
});

test('no more run at once than the concurrency, and stopping waits for them', async () => {
  const { add, work } = define({ concurrency: 2 });
  const [started, ended]: unknown[][] = [[], []];
  for (const number of [1, 2, 3]) await add(number);
  const worker = await work(async (number, stopping) => {
    started!.push(number);
    await once(stopping, 'abort');
    ended!.push(number);
  });
  await expect.poll(() => started).toHaveLength(2);
  await worker.close();
  expect(ended).toHaveLength(2);

  await work((number) => ended!.push(number));
  await expect.poll(() => ended).toEqual([...started!, 3]);
});

test('a job that fails is tried again, as often as it allows', async () => {
  const { add, work } = define({ attempts: 2 });
  const tries: unknown[] = [];
  await work((name) => {
    tries.push(name);
    throw new Error('No luck.');
  });
  await add('first');
  await expect.poll(() => tries).toEqual(['first', 'first']);
  // A third try would fall due within the time that these take.
  for (const name of ['second', 'third']) {
    await add(name);
    await expect.poll(() => tries.filter((one) => one === name)).toHaveLength(2);
  }
  expect(tries).toHaveLength(6);
});

test('a repeating job goes on after a failure', async () => {
  const { work } = define({ payload: z.null(), everySeconds: 0.2 });
  let runs = 0;
  await work(() => {
    if (++runs === 1) throw new Error('No luck.');
  });
  await expect.poll(() => runs).toBeGreaterThanOrEqual(3);
});

test.runIf(inject('topology') === 'cluster')(
  "deployments that share a Redis do not take each other's jobs",
  async () => {
    const known = { shared: { payload: z.string(), attempts: 1, concurrency: 1 } };
    const [ours, theirs] = [open(known), open(known, 'theirs')];
    const taken: string[] = [];
    await theirs.add('shared', 'theirs');
    await ours.add('shared', 'ours');

    const worker = await ours.work({ shared: async (payload) => void taken.push(payload) });
    await expect.poll(() => taken).toContain('ours');
    await worker.close();
    await Promise.all([ours.close(), theirs.close()]);

    expect(taken).toEqual(['ours']);
  },
);
