import { EventEmitter } from 'node:events';

import type { Database, Statement } from '@penstock/db';
import { log } from '@penstock/logging';
import type { Job, Jobs } from '@penstock/protocol';
import { v7 as uuid } from 'uuid';

import { FIRST_RETRY_MS, JobQueue, type Run, type Stop } from './job-queue.ts';

const POLL_MS = 1000;
/** A running job is kept this far in the future, so it falls due again if its process dies. */
const LEASE_MS = 15_000;

const ADD: Statement = {
  name: 'add-job',
  text: `INSERT INTO jobs (id, name, payload, attempts, due_at)
    VALUES ($1, $2, $3::text::json, 0, date_trunc('milliseconds', now())) ON CONFLICT DO NOTHING`,
};
const CLAIM: Statement = {
  name: 'claim-jobs',
  text: `WITH due AS (
      SELECT id FROM jobs WHERE name = $1 AND due_at <= now() AND id <> ALL ($2)
      ORDER BY due_at, id LIMIT $3 FOR UPDATE SKIP LOCKED)
    UPDATE jobs SET attempts = attempts + 1, due_at = now() + interval '${LEASE_MS} ms'
    FROM due WHERE jobs.id = due.id RETURNING jobs.id, payload, attempts`,
};
const RENEW: Statement = {
  name: 'renew-jobs',
  text: `UPDATE jobs SET due_at = now() + interval '${LEASE_MS} ms' WHERE id = ANY ($1)`,
};
const POSTPONE: Statement = {
  name: 'postpone-job',
  text: `UPDATE jobs SET attempts = $2, due_at = now() + $3 * interval '1 ms' WHERE id = $1`,
};
const REMOVE: Statement = { name: 'remove-job', text: 'DELETE FROM jobs WHERE id = $1' };

interface Claimed {
  id: string;
  payload: unknown;
  attempts: number;
}

/** The queue where there is no Redis: a table, in which each job is a row until it is done. */
export class DatabaseQueue<Known extends Jobs> extends JobQueue<Known> {
  private readonly added = new EventEmitter();

  constructor(
    known: Known,
    private readonly database: Database,
  ) {
    super(known);
  }

  async add(name: string, payload: unknown): Promise<void> {
    await this.database.query(ADD, [uuid(), name, JSON.stringify(payload)]);
    this.added.emit(name);
  }

  /** The database belongs to whoever passed it in. */
  async close(): Promise<void> {}

  protected async consume(name: string, job: Job, run: Run): Promise<Stop> {
    // A repeating job is one row, with its name as its id, that is never removed.
    if (job.everySeconds) await this.database.query(ADD, [name, name, 'null']);
    const consumer = new Consumer(this.database, name, job, run);
    const poll = (): void => consumer.poll();
    const timer = setInterval(poll, POLL_MS);
    this.added.on(name, poll);
    poll();
    return async () => {
      clearInterval(timer);
      this.added.off(name, poll);
      await consumer.drain();
    };
  }
}

/** Runs one kind of job. Its statements take turns, so a renewal never undoes an ending. */
class Consumer {
  private readonly running = new Map<string, Promise<void>>();
  private statements = Promise.resolve();
  private isPollWaiting = false;
  private isDraining = false;

  constructor(
    private readonly database: Database,
    private readonly name: string,
    private readonly job: Job,
    private readonly run: Run,
  ) {}

  poll(): void {
    if (this.isPollWaiting || this.isDraining) return;
    this.isPollWaiting = true;
    void this.inTurn(() => this.claim());
  }

  async drain(): Promise<void> {
    this.isDraining = true;
    await this.statements;
    await Promise.all(this.running.values());
  }

  private async claim(): Promise<void> {
    this.isPollWaiting = false;
    const ids = [...this.running.keys()];
    if (ids.length > 0) await this.database.query(RENEW, [ids]);
    const room = this.job.concurrency - ids.length;
    for (const claimed of await this.database.query<Claimed>(CLAIM, [this.name, ids, room])) {
      this.running.set(claimed.id, this.attempt(claimed));
    }
  }

  private async attempt(claimed: Claimed): Promise<void> {
    const [{ status }] = await Promise.allSettled([this.run(claimed.payload)]);
    await this.inTurn(async () => {
      this.running.delete(claimed.id);
      await this.settle(claimed, status === 'rejected');
    });
    this.poll();
  }

  private settle({ id, attempts }: Claimed, hasFailed: boolean): Promise<unknown> {
    const { database, job } = this;
    if (hasFailed && attempts < job.attempts) {
      return database.query(POSTPONE, [id, attempts, FIRST_RETRY_MS * 2 ** (attempts - 1)]);
    }
    if (id === this.name && job.everySeconds) {
      return database.query(POSTPONE, [id, 0, job.everySeconds * 1000]);
    }
    return database.query(REMOVE, [id]);
  }

  private inTurn(work: () => Promise<void>): Promise<void> {
    return (this.statements = this.statements.then(work).catch((error: unknown) => {
      log.warn({ job: this.name, reason: String(error) }, 'The job queue is unavailable');
    }));
  }
}
