import type { Database, Prisma } from '@penstock/db';
import { description, epochSeconds, pluginKind, policy, sealContext } from '@penstock/protocol';
import type { Vault } from '@penstock/secrets';
import { z } from 'zod';

import { concern, concernsOf } from './concerns.ts';
import { exercisedBy, usageOf } from './usage.ts';

export const DAY_MS = 86_400_000;

/** The author and owner of what Penstock installs by itself. */
export const SYSTEM = 'system';

type Row = Prisma.PluginGetPayload<{ include: { version: true } }>;

/** Times are in seconds since 1970. */
export const inventoryItem = z.object({
  kind: pluginKind,
  id: z.string(),
  name: z.string(),
  type: description.shape.type,
  state: z.enum(['active', 'inactive', 'unapproved', 'killed']),
  /** The e-mail address is null once the account has been deleted, and for `system`. */
  owner: z.object({ id: z.string(), email: z.string().nullable() }),
  version: z.object({
    id: z.string(),
    hash: z.string(),
    lock_hash: z.string().nullable(),
    created_at: z.int(),
  }),
  egress: policy.shape.egress,
  grants: policy.shape.grants,
  /** The names of its variables. */
  env: z.array(z.string()),
  created_at: z.int(),
  last_used_at: z.int().nullable(),
  calls: z.int(),
  /** Null without a call. */
  error_rate: z.number().nullable(),
  concerns: z.array(concern),
});
export type InventoryItem = z.infer<typeof inventoryItem>;

/** What is installed and how it is used, worked out from the audit so that a turn pays nothing. */
export class Inventory {
  constructor(
    private readonly database: Database,
    private readonly vault: Vault,
  ) {}

  async take(days: number): Promise<InventoryItem[]> {
    const rows = await this.database.prisma.plugin.findMany({
      include: { version: true },
      orderBy: [{ kind: 'asc' }, { id: 'asc' }],
    });
    const items: InventoryItem[] = [];
    // One at a time, to leave the database's connections to the turns.
    for (const row of rows) items.push(await this.examine(row, days));
    return items;
  }

  private async examine(row: Row, days: number): Promise<InventoryItem> {
    const { database, vault } = this;
    const { kind, id, name, version, userId, createdAt, sealedPolicy } = row;
    const since = new Date(Date.now() - days * DAY_MS);
    const choices = sealedPolicy ? vault.open(sealedPolicy, sealContext(row, 'policy')) : {};
    const { egress = [], grants = [], env = {} } = policy.partial().parse(choices);
    const described = vault.open(version.sealedDescription, sealContext(row, 'description'));

    const owner = await database.prisma.user.findUnique({ where: { id: userId } });
    const { lastUsedAt, ...counts } = await usageOf(database, row, since);
    const isGranted = egress.length + grants.length > 0;
    const concerns = concernsOf({
      ...counts,
      days,
      egress,
      grants,
      isEstablished: createdAt <= since,
      isOwned: userId === SYSTEM || (!!owner?.isActive && ['admin', 'author'].includes(owner.role)),
      exercised: isGranted ? await exercisedBy(database, row, since) : [],
      source: String(vault.open(version.sealedSource, sealContext(row, 'source'))),
    });
    return {
      kind,
      id,
      name,
      type: description.parse(described).type,
      state: stateOf(row),
      owner: { id: userId, email: owner?.email ?? null },
      version: {
        id: version.id,
        hash: version.hash,
        lock_hash: version.lockHash,
        created_at: epochSeconds(version.createdAt),
      },
      egress,
      grants,
      env: Object.keys(env),
      created_at: epochSeconds(createdAt),
      last_used_at: lastUsedAt && epochSeconds(lastUsedAt),
      calls: counts.calls,
      error_rate: counts.calls > 0 ? counts.failures / counts.calls : null,
      concerns,
    };
  }
}

function stateOf({ isKilled, isApproved, isActive }: Row): InventoryItem['state'] {
  if (isKilled) return 'killed';
  if (!isApproved) return 'unapproved';
  return isActive ? 'active' : 'inactive';
}
