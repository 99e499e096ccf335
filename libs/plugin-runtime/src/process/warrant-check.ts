import type { Bus } from '@penstock/bus';
import { activityService, DEFAULT_POOL } from '@penstock/protocol';

import type { ProcessPool } from './process-pool.ts';

const CHECK_MS = 1000;

/**
 * The worker's half of the kill switch, which reaches threads and background tasks too. It asks
 * instead of being told, so that a worker which was cut off still finds out.
 */
export class WarrantCheck {
  private readonly timer = setInterval(() => void this.check(), CHECK_MS).unref();
  private isAsking = false;

  constructor(
    private readonly bus: Bus,
    private readonly pool: ProcessPool,
  ) {}

  stop(): void {
    clearInterval(this.timer);
  }

  private async check(): Promise<void> {
    const warrants = this.pool.warrants();
    if (this.isAsking || warrants.length === 0) return;
    this.isAsking = true;
    const session = this.bus.open(activityService, DEFAULT_POOL, {});
    // During an outage nobody can use the switch either.
    const revoked = await session.call('revoked', warrants).catch(() => []);
    session.close();
    this.isAsking = false;
    for (const warrant of revoked) this.pool.killUnder(warrant);
  }
}
