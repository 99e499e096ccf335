import type { Plugin, Prisma, Transaction } from '@penstock/db';

import type { InstalledPlugin } from '../installed-plugin.ts';
import { NoSuchPlugin } from '../plugin-access.ts';
import type { NewVersion } from './versions.ts';

/** They change with the code that they were saved with. */
export interface Labels {
  name?: string;
  meta?: Prisma.InputJsonValue;
}

/** The plugin's row as it stands now, and will until the transaction ends. */
export async function lockPlugin(tx: Transaction, plugin: InstalledPlugin): Promise<Plugin> {
  const { kind, id, createdAt } = plugin;
  const where = { kind, id, createdAt };
  const [row] = await tx.plugin.updateManyAndReturn({ where, data: { updatedAt: new Date() } });
  if (!row) throw new NoSuchPlugin(plugin, 'change');
  return row;
}

/** With its first live version a tool is switched on, as it is when an administrator creates it. */
export function liveAt(
  versionId: string,
  { kind, isActive, isApproved, isKilled }: Plugin,
): Pick<Plugin, 'versionId' | 'isApproved' | 'isActive'> {
  const starts = !isApproved && !isKilled && kind === 'tool';
  return { versionId, isApproved: true, isActive: isActive || starts };
}

/** Queues a version for review, in place of any that was waiting. */
export async function submit(tx: Transaction, { row }: NewVersion, labels: Labels): Promise<void> {
  const plugin = { kind: row.kind, pluginId: row.pluginId };
  await tx.submission.updateMany({
    where: { ...plugin, status: 'pending' },
    data: { status: 'superseded' },
  });
  await tx.submission.create({ data: { ...plugin, ...labels, versionId: row.id } });
}
