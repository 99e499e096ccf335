import type { Database } from '@penstock/db';
import { loadVault, type Vault } from '@penstock/secrets';
import type { Settings } from '@penstock/settings';

import { checkVaultKey } from './key-check.ts';
import type { Lifetime } from './lifetime.ts';

/** The database that the settings name, and the key that opens it. */
export async function openDatabase(
  settings: Settings,
  lifetime: Lifetime,
): Promise<{ database: Database; vault: Vault }> {
  const { DATABASE_URL: url, PENSTOCK_DATA_DIR: folder } = settings;
  const { openEmbedded, openPostgres } = await import('@penstock/db');
  const database = lifetime.own(await (url ? openPostgres(url) : openEmbedded(folder)));
  const vault = await loadVault(settings);
  await checkVaultKey(database, vault);
  return { database, vault };
}
