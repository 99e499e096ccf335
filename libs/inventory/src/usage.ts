import { firstIdAt } from '@penstock/audit';
import type { Database, Statement } from '@penstock/db';
import type { PluginKind } from '@penstock/protocol';

/** What the audit shows of a plugin. Its authors' trials do not count. */
export interface Usage {
  lastUsedAt: Date | null;
  /** Of its latest calls in the period. */
  calls: number;
  failures: number;
}

export interface Installation {
  kind: PluginKind;
  id: string;
  createdAt: Date;
}

/** Enough for a rate, and few enough that a busy filter's millions of records are not read. */
const CALLS_COUNTED = 1000;

/** A condition on the audit: a plugin was called, and was not cancelled. */
export const PLUGIN_CALLS = `outcome IN ('success', 'failure')
  AND action IN ('tool.run', 'filter.run', 'pipe.run', 'action.run', 'event.run')`;

const OF_PLUGIN = `plugin_id = $1 AND detail->>'kind' = $2 AND id >= $3 AND detail->'trial' IS NULL`;

const USAGE: Statement = {
  name: '',
  text: `SELECT max(time) AS "lastUsedAt", count(*) FILTER (WHERE time >= $4)::int AS calls,
      count(*) FILTER (WHERE time >= $4 AND outcome = 'failure')::int AS failures
    FROM (SELECT time, outcome FROM audit_log
      WHERE ${OF_PLUGIN} AND ${PLUGIN_CALLS}
      ORDER BY id DESC LIMIT ${CALLS_COUNTED}) latest`,
};
const EXERCISED: Statement = {
  name: '',
  text: `SELECT DISTINCT coalesce(detail->>'grant', hook) AS what FROM audit_log
    WHERE ${OF_PLUGIN} AND outcome = 'success' AND action IN ('sandbox.connect', 'platform.call')`,
};

export async function usageOf(
  database: Database,
  { kind, id, createdAt }: Installation,
  since: Date,
): Promise<Usage> {
  return (await database.query<Usage>(USAGE, [id, kind, firstIdAt(createdAt), since]))[0]!;
}

/** The egress grants that it has connected by, and the platform's operations that it has called. */
export async function exercisedBy(
  database: Database,
  { kind, id }: Installation,
  since: Date,
): Promise<string[]> {
  const rows = await database.query<{ what: string }>(EXERCISED, [id, kind, firstIdAt(since)]);
  return rows.map(({ what }) => what);
}
