import type { Database, Transaction } from '@penstock/db';
import { log } from '@penstock/logging';
import { Fault } from '@penstock/protocol';

import { Lease, RENEW_MS } from './lease.ts';
import {
  type AuditEntry,
  type AuditEvent,
  ended,
  entryOf,
  type Outcome,
  timed,
} from './records.ts';
import { encodeRow, type Row, WRITE, Writer } from './writer.ts';

const MAX_OWED_REFUSALS = 10_000;

/** The write-ahead record of what ran. A method that cannot store fails with `audit_unavailable`. */
export class AuditLog {
  private readonly writer: Writer;
  private readonly lease: Lease;
  /** Outcomes that the database did not take, to be offered again. */
  private readonly owed: AuditEntry[] = [];
  private readonly listeners: ((event: AuditEvent) => void)[] = [];
  private upkeep: Promise<void> = Promise.resolve();
  private timer?: NodeJS.Timeout;

  private constructor(
    private readonly database: Database,
    readonly replicaId: string,
  ) {
    this.writer = new Writer(database, replicaId);
    this.lease = new Lease(database, replicaId);
  }

  static async start(database: Database, replicaId: string): Promise<AuditLog> {
    const audit = new AuditLog(database, replicaId);
    await audit.lease.closeOwnRecords();
    await audit.lease.renew();
    audit.scheduleUpkeep();
    return audit;
  }

  async stop(): Promise<void> {
    clearTimeout(this.timer);
    this.timer = undefined;
    await this.upkeep;
    await this.close(this.owed.splice(0))
      .then(() => this.lease.closeOwnRecords())
      .catch(() => {});
  }

  /** Hears of each `change` and `attempt` that succeeds, once that has been committed. */
  onSuccess(listener: (event: AuditEvent) => void): void {
    this.listeners.push(listener);
  }

  /** For something that is over as soon as it has happened, such as a refusal. */
  async record(event: AuditEvent, outcome: Outcome): Promise<void> {
    await this.write([entryOf(event, outcome)]);
  }

  /** A change and its record commit together, or neither does. */
  async change<Result>(
    event: AuditEvent,
    apply: (tx: Transaction) => Promise<Result>,
  ): Promise<Result> {
    const changed = await this.database.prisma.$transaction(async (tx) => {
      const result = await apply(tx);
      const row = encodeRow(entryOf(event, 'success'));
      await tx.$queryRawUnsafe(WRITE.text, `[${row}]`, this.replicaId);
      return result;
    });
    return this.succeeded(event, changed);
  }

  /** Commits the intent, does the work, and commits its outcome. */
  async attempt<Result>(event: AuditEvent, work: () => Promise<Result>): Promise<Result> {
    const intent = entryOf(event, 'started');
    await this.open([intent]);
    const result = await timed(work, (ending) => this.close([ended(intent, ending)]));
    return this.succeeded(event, result);
  }

  /**
   * Commits intents, and resolves to the current epoch. If `epoch` is given and is not the current
   * one, nothing is stored: the intents were planned from data that has since changed.
   */
  async open(intents: AuditEntry[], epoch?: number): Promise<number> {
    try {
      return await this.write(intents.map((intent) => ({ ...intent, epoch })));
    } catch (error) {
      // The commit may have gone through with only its answer lost.
      const fault = Fault.from(error).data;
      this.owe(intents.map((intent) => ended(intent, { fault })));
      throw error;
    }
  }

  /** Commits outcomes. If that fails now, it is tried again for as long as this process lives. */
  async close(entries: AuditEntry[]): Promise<void> {
    try {
      await this.write(entries);
    } catch (error) {
      for (const entry of entries) this.owed.push(entry);
      throw error;
    }
  }

  private succeeded<Result>(event: AuditEvent, result: Result): Result {
    for (const listener of this.listeners) listener(event);
    return result;
  }

  /** Refused turns keep coming during an outage, so only so many are remembered. */
  private owe(refused: AuditEntry[]): void {
    if (this.owed.length < MAX_OWED_REFUSALS) this.owed.push(...refused);
  }

  private async write(rows: Row[]): Promise<number> {
    try {
      return await this.writer.write(rows);
    } catch (error) {
      log.error({ reason: String(error) }, 'Could not store audit records');
      throw new Fault('audit_unavailable', 'The audit log cannot be written, so nothing may run.');
    }
  }

  private scheduleUpkeep(): void {
    this.timer = setTimeout(() => {
      this.upkeep = this.keepUp();
    }, RENEW_MS).unref();
  }

  private async keepUp(): Promise<void> {
    try {
      await this.lease.renew();
      if (this.owed.length > 0) await this.close(this.owed.splice(0));
    } catch (error) {
      log.warn({ reason: String(error) }, 'Audit upkeep failed, and will be tried again');
    }
    if (this.timer) this.scheduleUpkeep();
  }
}
