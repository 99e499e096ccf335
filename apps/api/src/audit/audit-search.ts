import { Injectable } from '@nestjs/common';
import {
  type AuditItem,
  firstIdAt,
  ITEM_COLUMNS,
  itemOf,
  type ItemRow,
  outcomes,
} from '@penstock/audit';
import { Database } from '@penstock/db';
import { z } from 'zod';

const EXPORT_PAGE = 1000;

/** A date, or a time with its offset. */
export const instant = z
  .union(
    [z.iso.datetime({ offset: true }), z.iso.date()],
    'Expected a time such as 2030-01-31T09:00:00Z',
  )
  .transform((text) => new Date(text));

export const auditFilter = z.strictObject({
  user_id: z.string().optional(),
  email: z.string().toLowerCase().optional(),
  turn_id: z.string().optional(),
  plugin_id: z.string().optional(),
  action: z.string().optional(),
  outcome: z.enum(outcomes).optional(),
  since: instant.optional(),
  until: instant.optional(),
});
export type AuditFilter = z.infer<typeof auditFilter>;

export const auditQuery = auditFilter.extend({
  limit: z.coerce.number().int().min(1).max(1000).default(100),
  /** The `next` of the page before. */
  cursor: z.uuid().optional(),
});
export type AuditQuery = z.infer<typeof auditQuery>;

export interface AuditPage {
  items: AuditItem[];
  next: string | null;
}

@Injectable()
export class AuditSearch {
  constructor(private readonly database: Database) {}

  /** Newest first. */
  async page({ limit, cursor, ...filter }: AuditQuery): Promise<AuditPage> {
    const conditions = Object.entries({
      "actor->>'id' = $": filter.user_id,
      "actor->>'email' = $": filter.email,
      'turn_id = $': filter.turn_id,
      'plugin_id = $': filter.plugin_id,
      'action = $': filter.action,
      'outcome = $': filter.outcome,
      'id >= $': filter.since && firstIdAt(filter.since),
      'id < $': filter.until && firstIdAt(filter.until),
      '$ > id': cursor,
    }).filter(([, value]) => value !== undefined);
    const where = conditions.map(([sql], position) => sql.replace('$', () => `$${position + 1}`));
    const text = `SELECT ${ITEM_COLUMNS} FROM audit_log WHERE ${['true', ...where].join(' AND ')}
      ORDER BY id DESC LIMIT ${limit + 1}`;
    // Without a name, it is planned for these values: one plan does not suit a common and a rare one.
    const rows = await this.database.query<ItemRow>(
      { name: '', text },
      conditions.map(([, value]) => value),
    );
    const items = rows.slice(0, limit).map(itemOf);
    return { items, next: rows.length > limit ? items.at(-1)!.id : null };
  }

  async *all(filter: AuditFilter): AsyncGenerator<AuditItem> {
    let cursor: string | undefined;
    do {
      const { items, next } = await this.page({ ...filter, cursor, limit: EXPORT_PAGE });
      yield* items;
      cursor = next ?? undefined;
    } while (cursor);
  }
}
