import { Injectable } from '@nestjs/common';
import { outcomes } from '@penstock/audit';
import { type AuditRecord, Database } from '@penstock/db';
import type { JsonObject } from '@penstock/protocol';
import { z } from 'zod';

export const auditQuery = z.strictObject({
  turn_id: z.string().optional(),
  plugin_id: z.string().optional(),
  action: z.string().optional(),
  outcome: z.enum(outcomes).optional(),
  limit: z.coerce.number().int().min(1).max(1000).default(100),
  /** The `next` of the page before. */
  cursor: z.uuid().optional(),
});
export type AuditQuery = z.infer<typeof auditQuery>;

export interface AuditPage {
  items: JsonObject[];
  next: string | null;
}

@Injectable()
export class AuditSearch {
  constructor(private readonly database: Database) {}

  /** Newest first. */
  async page({ limit, cursor, ...query }: AuditQuery): Promise<AuditPage> {
    const { turn_id: turnId, plugin_id: pluginId, action, outcome } = query;
    const records = await this.database.prisma.auditRecord.findMany({
      where: { turnId, pluginId, action, outcome, id: { lt: cursor } },
      orderBy: { id: 'desc' },
      take: limit + 1,
    });
    const page = records.slice(0, limit);
    return { items: page.map(itemOf), next: records.length > limit ? page.at(-1)!.id : null };
  }
}

function itemOf(record: AuditRecord): JsonObject {
  return {
    id: record.id,
    time: record.time.toISOString(),
    action: record.action,
    actor: record.actor,
    plugin_id: record.pluginId,
    plugin_version: record.pluginVersion,
    hook: record.hook,
    turn_id: record.turnId,
    outcome: record.outcome,
    duration_ms: record.durationMs,
    detail: record.detail ?? {},
  };
}
