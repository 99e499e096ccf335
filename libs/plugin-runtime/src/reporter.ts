import { setTimeout as sleep } from 'node:timers/promises';

import type { Bus } from '@penstock/bus';
import { log } from '@penstock/logging';
import { type ActivityReport, activityService, DEFAULT_POOL, Fault } from '@penstock/protocol';

const RETRY_MS = 1000;
const MAX_WAITING = 1000;
const LAST_CHANCE_MS = 1000;

/** Takes plugins' activity to the API, in order, and keeps trying through an outage. */
export class Reporter {
  private readonly waiting: ActivityReport[] = [];
  private sending?: Promise<void>;

  constructor(private readonly bus: Bus) {}

  send(report: ActivityReport): void {
    if (this.waiting.length >= MAX_WAITING) return giveUp(report, 'too many reports are waiting');
    this.waiting.push(report);
    this.sending ??= this.sendAll();
  }

  async close(): Promise<void> {
    await Promise.race([this.sending, sleep(LAST_CHANCE_MS, null, { ref: false })]);
    for (const report of this.waiting.splice(0)) giveUp(report, 'the worker is stopping');
  }

  private async sendAll(): Promise<void> {
    for (let report; (report = this.waiting[0]);) {
      if (await this.deliver(report)) this.waiting.shift();
      else await sleep(RETRY_MS, null, { ref: false });
    }
    this.sending = undefined;
  }

  /** Resolves to false if it is worth trying again. */
  private async deliver(report: ActivityReport): Promise<boolean> {
    const session = this.bus.open(activityService, DEFAULT_POOL, {});
    try {
      await session.call('report', report);
      return true;
    } catch (error) {
      const { code, message } = Fault.from(error);
      const isOutage = ['no_worker', 'worker_lost', 'audit_unavailable'].includes(code);
      if (!isOutage) giveUp(report, message);
      return !isOutage;
    } finally {
      session.close();
    }
  }
}

/** What the audit would have held goes to the log instead. */
function giveUp({ id, hash, activities }: ActivityReport, reason: string): void {
  const unaudited = activities.filter(({ type }) => type !== 'output');
  if (unaudited.length === 0) return;
  log.error({ plugin_id: id, plugin_version: hash, unaudited, reason }, 'Activity was not audited');
}
