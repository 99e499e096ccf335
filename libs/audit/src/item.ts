import type { JsonObject } from '@penstock/protocol';

import type { Actor, Outcome } from './records.ts';

/** A record as it is read back, searched, chained and exported. */
export interface AuditItem {
  id: string;
  time: string;
  action: string;
  actor: Actor | null;
  plugin_id: string | null;
  plugin_version: string | null;
  hook: string | null;
  turn_id: string | null;
  trace_id: string | null;
  outcome: Outcome;
  duration_ms: number | null;
  detail: JsonObject;
  /** Null until the record has an outcome and has been sealed. */
  sequence: number | null;
  digest: string | null;
}

export type SealedItem = AuditItem & { sequence: number; digest: string };

export type ItemRow = Omit<AuditItem, 'time' | 'detail'> & {
  time: Date;
  detail: JsonObject | null;
};

/** What a record has before it is sealed, in the order in which its digest covers them. */
export const RECORD_FIELDS = [
  'id',
  'time',
  'action',
  'actor',
  'plugin_id',
  'plugin_version',
  'hook',
  'turn_id',
  'trace_id',
  'outcome',
  'duration_ms',
  'detail',
] as const;

export const RECORD_COLUMNS = RECORD_FIELDS.join(', ');
export const ITEM_COLUMNS = `${RECORD_COLUMNS}, sequence, encode(digest, 'hex') AS digest`;

export function itemOf(row: ItemRow): AuditItem {
  return { ...row, time: row.time.toISOString(), detail: row.detail ?? {} };
}
