import { randomBytes } from 'node:crypto';

import { AuditLog, Chain } from '@penstock/audit';
import type { Bus } from '@penstock/bus';
import type { Database } from '@penstock/db';
import { Inventory, InventoryReviews } from '@penstock/inventory';
import type { JobQueue } from '@penstock/job-queue';
import type { Vault } from '@penstock/secrets';
import type { Settings } from '@penstock/settings';
import { Listings } from '@penstock/tool-server-registry';

import { startAuditStream } from './audit/audit-stream.ts';
import { applyRetention } from './audit/retention.ts';
import { buildRequirements } from './build-requirements.ts';
import { ingestKnowledge } from './ingest-knowledge.ts';

export interface JobsParts {
  settings: Settings;
  database: Database;
  vault: Vault;
  bus: Bus;
  queue: JobQueue;
}

/** One handler for each of the protocol's `jobs`. None may run a plugin's code: workers do that. */
export async function startJobs(parts: JobsParts): Promise<{ close(): Promise<void> }> {
  const { settings, database, vault, queue } = parts;
  const audit = await AuditLog.start(database, `jobs-${randomBytes(8).toString('hex')}`);
  const chain = new Chain(database, vault);
  const stream = await startAuditStream({ settings, chain, audit, vault });
  const listings = new Listings({ ...parts, audit });
  const reviews = new InventoryReviews(database, audit, new Inventory(database, vault));

  const workers = await queue.work({
    'build-requirements': ({ build }, stopping) => buildRequirements(parts, build, stopping),
    'ingest-knowledge': (_, stopping) => ingestKnowledge({ ...parts, audit }, stopping),
    'refresh-tool-servers': (_, stopping) => listings.refreshDue(stopping),
    'audit-heartbeat': () => audit.record({ action: 'audit.heartbeat', actor: null }, 'success'),
    'inventory-review': () => reviews.runIfDue(settings.PENSTOCK_REVIEW_DAYS),
    'audit-retention': async (_, stopping) => {
      const days = settings.PENSTOCK_AUDIT_RETENTION_DAYS;
      if (days) await applyRetention(chain, audit, days, stopping);
    },
  });
  return {
    async close() {
      await workers.close();
      await audit.stop();
      await stream.close();
    },
  };
}
