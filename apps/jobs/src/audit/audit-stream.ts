import { type AuditLog, type Chain, ExportCursor, Sealer } from '@penstock/audit';
import { openOtlp, readOtlpSettings } from '@penstock/audit-export';
import type { Vault } from '@penstock/secrets';
import type { Settings } from '@penstock/settings';

import { Exporter } from './exporter.ts';
import { IDLE_MS, keepRunning } from './keep-running.ts';
import { observeExport } from './metrics.ts';

export interface AuditStreamParts {
  settings: Settings;
  chain: Chain;
  audit: AuditLog;
  vault: Vault;
}

/** Seals and exports. These are loops and not jobs, so that they go on while Redis is down. */
export async function startAuditStream(
  parts: AuditStreamParts,
): Promise<{ close(): Promise<void> }> {
  const stop = new AbortController();
  const otlp = readOtlpSettings(process.env);
  const client = otlp && (await openOtlp(otlp, parts.settings));
  const exporter = client && new Exporter({ ...parts, client, stopping: stop.signal });
  const sealer = new Sealer(parts.chain);
  observeExport(new ExportCursor(parts.chain.database));

  const seal = async (): Promise<number> => ((await sealer.sealBatch()) ? 0 : IDLE_MS);
  const loops = Promise.all([
    keepRunning('Sealing the audit', seal, stop.signal),
    exporter && keepRunning('Exporting the audit', () => exporter.step(), stop.signal),
  ]);
  return {
    async close() {
      stop.abort();
      await loops;
      await sealer.sealBatch().catch(() => {});
      await exporter?.close();
    },
  };
}
