import { Injectable } from '@nestjs/common';
import { firstIdAt } from '@penstock/audit';
import { Database } from '@penstock/db';
import { PLUGIN_CALLS } from '@penstock/inventory';
import { z } from 'zod';

const HOUR_MS = 3_600_000;
const INTERVALS = 60;
const RECORDS_READ = 50_000;

export const statisticsQuery = z.strictObject({
  hours: z.coerce.number().int().min(1).max(2160).default(24),
  plugin_id: z.string().optional(),
});
export type StatisticsQuery = z.infer<typeof statisticsQuery>;

const figures = z.object({
  calls: z.int(),
  errors: z.int(),
  p50_ms: z.number().nullable(),
  p95_ms: z.number().nullable(),
});
type Figures = z.infer<typeof figures>;

export const statistics = z.object({
  /** Set if the period holds more records than are read: nothing before this is counted. */
  counted_since: z.iso.datetime().nullable(),
  total: figures,
  series: z.array(figures.extend({ time: z.iso.datetime() })),
  /** The busiest first. */
  plugins: z.array(figures.extend({ plugin_id: z.string(), action: z.string() })),
});
export type Statistics = z.infer<typeof statistics>;

interface Row extends Figures {
  slot: number | null;
  plugin_id: string | null;
  action: string | null;
  cut: Date | null;
}

const NONE: Figures = { calls: 0, errors: 0, p50_ms: null, p95_ms: null };

/** The limit comes before the choice of actions, so that it bounds the walk along the index. */
const FIGURES = `WITH latest AS (
    SELECT time, plugin_id, action, outcome, duration_ms, detail->'trial' AS trial FROM audit_log
    WHERE id >= $1 AND ($2::text IS NULL OR plugin_id = $2) ORDER BY id DESC LIMIT ${RECORDS_READ}
  ), calls AS (
    SELECT *, least(floor((extract(epoch FROM time) * 1000 - $3::bigint) / $4::int), ${INTERVALS - 1})::int AS slot
    FROM latest WHERE ${PLUGIN_CALLS} AND plugin_id IS NOT NULL AND trial IS NULL
  )
  SELECT slot, plugin_id, action, count(*)::int AS calls,
    count(*) FILTER (WHERE outcome = 'failure')::int AS errors,
    percentile_disc(0.5) WITHIN GROUP (ORDER BY duration_ms) AS p50_ms,
    percentile_disc(0.95) WITHIN GROUP (ORDER BY duration_ms) AS p95_ms,
    (SELECT min(time) FROM latest HAVING count(*) = ${RECORDS_READ}) AS cut
  FROM calls GROUP BY GROUPING SETS ((), (slot), (plugin_id, action))
  ORDER BY calls DESC, plugin_id`;

/** How often plugins ran, failed and how long they took, worked out from the audit on request. */
@Injectable()
export class AuditStatistics {
  constructor(private readonly database: Database) {}

  async of({ hours, plugin_id: pluginId }: StatisticsQuery): Promise<Statistics> {
    const step = (hours * HOUR_MS) / INTERVALS;
    const start = (Math.floor(Date.now() / step) + 1 - INTERVALS) * step;
    const values = [firstIdAt(new Date(start)), pluginId ?? null, start, step];
    const rows = await this.database.query<Row>({ name: '', text: FIGURES }, values);

    const total = rows.find((row) => row.slot === null && row.plugin_id === null)!;
    return {
      counted_since: total.cut?.toISOString() ?? null,
      total: figures.parse(total),
      series: Array.from({ length: INTERVALS }, (_, slot) => ({
        time: new Date(start + slot * step).toISOString(),
        ...figures.parse(rows.find((row) => row.slot === slot) ?? NONE),
      })),
      plugins: statistics.shape.plugins.parse(rows.filter((row) => row.plugin_id !== null)),
    };
  }
}
