import { copyToPostgres, openEmbedded, openPostgres } from '@penstock/db';
import { createVectors, storedDimensions } from '@penstock/knowledge';
import { type Settings, StartupError } from '@penstock/settings';

import { requireEmbedded } from './database.ts';
import type { Lifetime } from './lifetime.ts';

export async function moveDatabase(settings: Settings, lifetime: Lifetime): Promise<boolean> {
  const { DATABASE_URL: url, PENSTOCK_DATA_DIR: folder } = settings;
  if (!url) throw new StartupError('Set DATABASE_URL to the empty database to move to.');
  requireEmbedded(folder);
  const source = lifetime.own(await openEmbedded(folder));
  const target = lifetime.own(await openPostgres(url));
  if (await target.prisma.keyCheck.count()) {
    throw new StartupError('The database at DATABASE_URL is already in use. Give an empty one.');
  }
  const dimensions = await storedDimensions(source);
  if (dimensions && !(await storedDimensions(target))) {
    await target.prisma.$transaction((tx) => createVectors(tx, dimensions));
  }

  const rows = await copyToPostgres(source, url);
  console.log(
    `Copied ${rows} rows. Start Penstock with this DATABASE_URL, and the same secret key.`,
  );
  return true;
}
