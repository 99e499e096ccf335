import type { Actor, AuditLog } from '@penstock/audit';
import type { Database, InventoryReview as Row } from '@penstock/db';
import { epochSeconds } from '@penstock/protocol';
import { v7 as uuid } from 'uuid';
import { z } from 'zod';

import { type Concern, concern } from './concerns.ts';
import { DAY_MS, type Inventory, inventoryItem } from './inventory.ts';

const REVIEWS_LISTED = 20;

export const inventoryReview = z.object({
  id: z.string(),
  created_at: z.int(),
  /** Null for one that was due. */
  requested_by: z.string().nullable(),
  days: z.number(),
  /** How many were looked at. */
  plugins: z.int(),
  /** How many have each kind of concern. */
  counts: z.record(concern.shape.type, z.int()),
  /** Those that have any, as they were then. */
  items: z.array(inventoryItem),
});
export type InventoryReview = z.infer<typeof inventoryReview>;

/** The periodic look at what is unused, ownerless, failing or over-granted. It changes nothing. */
export class InventoryReviews {
  constructor(
    private readonly database: Database,
    private readonly audit: AuditLog,
    private readonly inventory: Inventory,
  ) {}

  /** A period after the last that was due, or after the first plugin. Others do not put it off. */
  async runIfDue(days: number): Promise<void> {
    const { inventoryReview: reviews, plugin: plugins } = this.database.prisma;
    const start =
      (await reviews.findFirst({
        where: { requestedBy: null },
        orderBy: { id: 'desc' },
      })) ?? (await plugins.findFirst({ orderBy: { createdAt: 'asc' } }));
    if (start && Date.now() - start.createdAt.getTime() >= days * DAY_MS)
      await this.run(days, null);
  }

  async run(days: number, actor: Actor | null): Promise<InventoryReview> {
    const all = await this.inventory.take(days);
    const items = all.filter(({ concerns }) => concerns.length > 0);
    const count = (type: Concern['type']): number =>
      items.filter(({ concerns }) => concerns.some((concern) => concern.type === type)).length;
    const counts = {
      unused: count('unused'),
      ownerless: count('ownerless'),
      failing: count('failing'),
      over_granted: count('over_granted'),
    };
    const summary = { days, plugins: all.length, counts };
    const report = { ...summary, items };
    const data = { id: uuid(), createdAt: new Date(), requestedBy: actor?.id, report };
    const event = { action: 'inventory.review', actor, detail: { review_id: data.id, ...summary } };
    return viewOf(await this.audit.change(event, (tx) => tx.inventoryReview.create({ data })));
  }

  /** Newest first. */
  async latest(): Promise<InventoryReview[]> {
    const rows = await this.database.prisma.inventoryReview.findMany({
      orderBy: { id: 'desc' },
      take: REVIEWS_LISTED,
    });
    return rows.map(viewOf);
  }

  async find(id: string): Promise<InventoryReview | undefined> {
    const row = await this.database.prisma.inventoryReview.findUnique({ where: { id } });
    return row ? viewOf(row) : undefined;
  }
}

function viewOf({ id, createdAt, requestedBy, report }: Row): InventoryReview {
  const origin = { id, created_at: epochSeconds(createdAt), requested_by: requestedBy };
  return inventoryReview.parse({ ...origin, ...(report as object) });
}
