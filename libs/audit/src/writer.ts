import { type Database, type Statement, storableJsonText } from '@penstock/db';

import type { AuditEntry } from './records.ts';

/** An entry with an `epoch` is stored only if that is still the current one. */
export type Row = AuditEntry & { epoch?: number };

// Writing an entry again closes it, and only an open one can be closed, so retries are harmless.
export const WRITE: Statement = {
  name: 'audit-write',
  reserved: true,
  text: `
    WITH current AS (SELECT value FROM epoch), written AS (
      INSERT INTO audit_records (id, time, action, actor, plugin_id, plugin_version, hook, turn_id,
        trace_id, outcome, duration_ms, detail, open_on)
      SELECT id, time, action, actor, "pluginId", "pluginVersion", hook, "turnId",
        "traceId", outcome, "durationMs", detail, CASE WHEN outcome = 'started' THEN $2::text END
      FROM json_to_recordset($1::text::json) AS given (id uuid, time timestamptz, action text,
        actor jsonb, "pluginId" text, "pluginVersion" text, hook text, "turnId" text, outcome text,
        "traceId" text, "durationMs" float8, detail jsonb, epoch bigint)
      WHERE given.epoch IS NULL OR given.epoch = (SELECT value FROM current)
      ON CONFLICT (id) DO UPDATE SET outcome = excluded.outcome, detail = excluded.detail,
        duration_ms = excluded.duration_ms, open_on = excluded.open_on
      WHERE audit_records.open_on IS NOT NULL
    )
    SELECT value::float8 AS epoch FROM current`,
};

/** One plugin's odd message must not fail a commit that other turns share. */
export function encodeRow(row: Row): string {
  return storableJsonText(row);
}

/** Commits in groups: whatever arrives during one commit goes into the next. */
export class Writer {
  private rows = new Map<string, string>();
  private next?: Promise<number>;
  private previous: Promise<unknown> = Promise.resolve();

  constructor(
    private readonly database: Database,
    private readonly replicaId: string,
  ) {}

  /** Resolves, once the rows are committed, to the epoch that the same statement saw. */
  write(rows: Row[]): Promise<number> {
    for (const row of rows) this.rows.set(row.id, encodeRow(row));
    if (!this.next) {
      this.next = this.previous.then(endOfTick).then(() => this.commit());
      this.previous = this.next.catch(() => {});
    }
    return this.next;
  }

  private async commit(): Promise<number> {
    const rows = `[${[...this.rows.values()].join(',')}]`;
    this.rows = new Map();
    this.next = undefined;
    const [current] = await this.database.query<{ epoch: number }>(WRITE, [rows, this.replicaId]);
    return current!.epoch;
  }
}

function endOfTick(): Promise<void> {
  return new Promise((resolve) => setImmediate(resolve));
}
