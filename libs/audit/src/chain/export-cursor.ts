import type { Database, Statement } from '@penstock/db';

const LEASE = `interval '15 seconds'`;
const SECOND_CHANCE = `interval '1 minute'`;

export interface ExportStatus {
  sealed: number;
  /** Everything up to here has been sent. */
  exported: number;
  /** The first record that the receiver has refused, and that has not been sent since. */
  refused_from: number | null;
  /** The age of the oldest finished record that the receiver does not have. */
  lag_seconds: number;
  last_error: string | null;
}

const statement = (name: string, text: string): Statement => ({ name: `export-${name}`, text });

const STATUS = statement(
  'status',
  `SELECT coalesce((SELECT max(sequence) FROM audit_chain), exported) AS sealed, exported, refused_from, last_error,
    coalesce(extract(epoch FROM now() - least(
      (SELECT time FROM audit_chain WHERE sequence >= least(exported + 1, refused_from) ORDER BY sequence LIMIT 1),
      (SELECT min(time) FROM audit_records WHERE open_on IS NULL))), 0)::float8 AS lag_seconds
  FROM audit_export`,
);
const CLAIM = statement(
  'claim',
  `UPDATE audit_export SET holder = $1, held_until = now() + ${LEASE}
  WHERE (holder = $1 OR held_until IS NULL OR held_until < now())
    AND (EXISTS (SELECT FROM audit_chain WHERE sequence > exported)
      OR EXISTS (SELECT FROM plugin_logs WHERE NOT exported_yet))
  RETURNING exported`,
);
const RELEASE = statement('release', 'UPDATE audit_export SET held_until = NULL WHERE holder = $1');
// Once the receiver takes records again, those that it refused through no fault of theirs go again.
const ADVANCE = statement(
  'advance',
  `UPDATE audit_export SET last_error = NULL,
    exported = CASE WHEN retry_at < now() THEN refused_from - 1 ELSE $2 END,
    refused_from = CASE WHEN retry_at < now() THEN NULL ELSE refused_from END,
    retry_at = CASE WHEN retry_at < now() THEN NULL ELSE retry_at END
  WHERE exported = $1`,
);
const SET_ASIDE = statement(
  'set-aside',
  `UPDATE audit_export SET exported = $2, refused_from = least(refused_from, $1::bigint + 1), last_error = $3,
    retry_at = CASE WHEN $4 THEN coalesce(retry_at, now() + ${SECOND_CHANCE}) ELSE retry_at END
  WHERE exported = $1`,
);
const COMPLAIN = statement('complain', 'UPDATE audit_export SET last_error = $1');

/** Run inside the transaction that records the replay. $1 is the time. */
export const REWIND = `
  WITH first AS (SELECT min(sequence) AS sequence FROM audit_chain WHERE time >= $1)
  UPDATE audit_export SET exported = least(exported, sequence - 1),
    refused_from = CASE WHEN refused_from < sequence THEN refused_from END,
    retry_at = CASE WHEN refused_from < sequence THEN retry_at END
  FROM first WHERE sequence IS NOT NULL RETURNING sequence::float8`;

/** How far the chain has been exported. Each move names where it started, so a replay is not undone. */
export class ExportCursor {
  constructor(private readonly database: Database) {}

  async status(): Promise<ExportStatus> {
    return (await this.database.query<ExportStatus>(STATUS, []))[0]!;
  }

  /** The position, if there is anything to send and no other replica is sending it. */
  async claim(holder: string): Promise<number | undefined> {
    return (await this.database.query<{ exported: number }>(CLAIM, [holder]))[0]?.exported;
  }

  async release(holder: string): Promise<void> {
    await this.database.query(RELEASE, [holder]);
  }

  async advance(from: number, to: number): Promise<void> {
    await this.database.query(ADVANCE, [from, to]);
  }

  /** Moves past records that were refused, and keeps retention from removing them. */
  async setAside(from: number, to: number, reason: string, offerAgain: boolean): Promise<void> {
    await this.database.query(SET_ASIDE, [from, to, reason, offerAgain]);
  }

  async complain(reason: string): Promise<void> {
    await this.database.query(COMPLAIN, [reason]);
  }
}
