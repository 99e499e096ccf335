import type { Database, Statement } from '@penstock/db';

export const RENEW_MS = 2000;
const LAPSE = `interval '10 seconds'`;

const ORPHANED = JSON.stringify({
  effect: 'unknown',
  error: { code: 'worker_lost', message: 'The API process stopped before it saw the outcome.' },
});

const closeOrphans = (which: string): string => `
  UPDATE audit_records SET outcome = 'failure', open_on = NULL,
    detail = coalesce(detail, '{}') || '${ORPHANED}'
  WHERE open_on IS NOT NULL AND ${which}`;

const RENEW: Statement = {
  name: 'lease-renew',
  reserved: true,
  text: `INSERT INTO replicas (id, seen_at) VALUES ($1, now())
    ON CONFLICT (id) DO UPDATE SET seen_at = now()`,
};
const CLOSE_OWN: Statement = { name: 'lease-close-own', text: closeOrphans('open_on = $1') };
const CLOSE_LAPSED: Statement = {
  name: 'lease-close-lapsed',
  reserved: true,
  text: `WITH forgotten AS (DELETE FROM replicas WHERE seen_at < now() - ${LAPSE})
    ${closeOrphans(`open_on NOT IN (SELECT id FROM replicas WHERE seen_at >= now() - ${LAPSE})`)}`,
};

/** Shows that a replica is alive, and closes the records that dead ones have left open. */
export class Lease {
  private renewedAt = 0;
  private unbrokenRenewals = 0;

  constructor(
    private readonly database: Database,
    private readonly replicaId: string,
  ) {}

  /** For a replica that is starting or stopping, and so has nothing in flight. */
  async closeOwnRecords(): Promise<void> {
    await this.database.query(CLOSE_OWN, [this.replicaId]);
  }

  async renew(): Promise<void> {
    await this.database.query(RENEW, [this.replicaId]);
    const unbroken = performance.now() - this.renewedAt < 2 * RENEW_MS;
    this.renewedAt = performance.now();
    this.unbrokenRenewals = unbroken ? this.unbrokenRenewals + 1 : 0;
    // After a database outage every lease has lapsed, so the living first get time to renew.
    if (this.unbrokenRenewals >= 2) await this.database.query(CLOSE_LAPSED, []);
  }
}
