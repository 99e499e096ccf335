import { log } from '@penstock/logging';
import { Fault, type Job, type Jobs } from '@penstock/protocol';
import { connectRedis, type RedisClient } from '@penstock/redis';
import { type JobsOptions, Queue, Worker } from 'bullmq';
import pTimeout from 'p-timeout';

import { FIRST_RETRY_MS, JobQueue, type Run, type Stop } from './job-queue.ts';

/** The client waits for as long as Redis is away, which a request cannot. */
const PATIENCE = { milliseconds: 5000 };
/** A Redis that restarts without its data has forgotten which jobs repeat. */
const RESCHEDULE_MS = 30_000;

/** BullMQ, with one queue for each kind of job so that no kind can hold up another. */
export class RedisQueue<Known extends Jobs> extends JobQueue<Known> {
  private readonly queues = new Map<string, Queue>();
  private readonly place: { prefix: string; connection: RedisClient };

  constructor(
    known: Known,
    addresses: string[],
    /** Keeps deployments that share a Redis from taking each other's jobs. */
    deployment: string,
  ) {
    super(known);
    const connection = connectRedis(addresses, { maxRetriesPerRequest: null });
    connection.on('error', warn);
    // The braces keep all keys on one node of a cluster, as BullMQ's scripts need.
    this.place = { prefix: `{penstock:${deployment}}`, connection };
  }

  async add(name: string, payload: unknown): Promise<void> {
    try {
      await pTimeout(this.queue(name).add(name, { payload }), PATIENCE);
    } catch (error) {
      warn(error);
      throw new Fault('no_worker', 'The job queue is unavailable.');
    }
  }

  async close(): Promise<void> {
    await Promise.all([...this.queues.values()].map((queue) => queue.close()));
    this.place.connection.disconnect();
  }

  protected async consume(name: string, job: Job, run: Run): Promise<Stop> {
    const worker = new Worker<{ payload?: unknown }>(
      name,
      ({ data }) => run(data.payload ?? null),
      {
        ...this.place,
        concurrency: job.concurrency,
      },
    ).on('error', warn);
    const schedule = async (): Promise<void> => {
      if (!job.everySeconds) return;
      const [queue, every] = [this.queue(name), job.everySeconds * 1000];
      const current = await queue.getJobScheduler(name);
      if (current?.every !== every) await queue.upsertJobScheduler(name, { every });
    };
    await worker.waitUntilReady();
    await schedule();
    const timer = setInterval(() => void schedule().catch(warn), RESCHEDULE_MS);
    return () => {
      clearInterval(timer);
      return pTimeout(worker.close(), PATIENCE).catch(warn);
    };
  }

  private queue(name: string): Queue {
    let queue = this.queues.get(name);
    if (!queue) {
      const defaultJobOptions: JobsOptions = {
        attempts: this.known[name]!.attempts,
        backoff: { type: 'exponential', delay: FIRST_RETRY_MS },
        removeOnComplete: true,
        removeOnFail: true,
      };
      queue = new Queue(name, { ...this.place, defaultJobOptions });
      this.queues.set(name, queue.on('error', warn));
    }
    return queue;
  }
}

function warn(error: unknown): void {
  log.warn({ reason: String(error) }, 'Redis is unavailable');
}
