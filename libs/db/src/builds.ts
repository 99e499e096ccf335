import type { FaultData } from '@penstock/protocol';

import type { Database } from './database.ts';
import type { Prisma } from './generated/client.ts';

type BuildEnding = ({ lockHash: string | null } | { fault: FaultData }) & { log?: string };

/** A build ends once, be it by its job or by the save that gave up on it. False if it had. */
export async function updateOpenBuild(
  database: Database,
  id: string,
  data: Prisma.BuildUncheckedUpdateManyInput,
): Promise<boolean> {
  const open: Prisma.BuildWhereInput = { id, status: { in: ['queued', 'running'] } };
  return (await database.prisma.build.updateMany({ where: open, data })).count > 0;
}

export async function endBuild(database: Database, id: string, ending: BuildEnding): Promise<void> {
  const status = 'fault' in ending ? 'failed' : 'succeeded';
  await updateOpenBuild(database, id, { ...ending, status });
}
