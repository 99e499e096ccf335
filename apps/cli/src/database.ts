import { existsSync } from 'node:fs';
import path from 'node:path';

import type { Database } from '@penstock/db';
import { loadVault, type Vault } from '@penstock/secrets';
import { type Settings, StartupError } from '@penstock/settings';

import { checkVaultKey } from './key-check.ts';
import type { Lifetime } from './lifetime.ts';

/** Opening one would create it, and a command in the wrong folder would then succeed on nothing. */
export function requireEmbedded(folder: string): void {
  if (existsSync(path.join(folder, 'database'))) return;
  throw new StartupError(`PENSTOCK_DATA_DIR, ${folder}, holds no embedded database.`);
}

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
