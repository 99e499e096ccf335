import { type AuditLog, type Chain, ExportCursor, prune } from '@penstock/audit';

const DAY_MS = 86_400_000;

/** Removes the records that are older than `days`, as far as the receiver has them. */
export async function applyRetention(
  chain: Chain,
  audit: AuditLog,
  days: number,
  stopping: AbortSignal,
): Promise<void> {
  const cutOff = new Date(Date.now() - days * DAY_MS).toISOString();
  const cursor = new ExportCursor(chain.database);
  let first: number | undefined;
  let last: number | undefined;
  while (!stopping.aborted) {
    const { exported, refused_from: refused } = await cursor.status();
    const delivered = Math.min(exported, (refused ?? Infinity) - 1);
    const range = await prune(
      chain,
      ({ sequence, time }) => sequence <= delivered && time < cutOff,
    );
    if (!range) break;
    first ??= range.first;
    last = range.last;
  }
  if (first === undefined) return;
  const detail = { first_sequence: first, last_sequence: last, days };
  await audit.record({ action: 'audit.prune', actor: null, detail }, 'success');
}
