import { Chain, verify } from '@penstock/audit';
import type { Settings } from '@penstock/settings';

import { openDatabase } from './database.ts';
import type { Lifetime } from './lifetime.ts';

/** Reads the database itself, with the server's settings, so that it trusts no running server. */
export async function verifyAudit(
  settings: Settings,
  lifetime: Lifetime,
  json = false,
): Promise<boolean> {
  const { database, vault } = await openDatabase(settings, lifetime);
  const verdict = await verify(new Chain(database, vault));
  const { ok, first, last, breach } = verdict;
  const intact = last < first ? 'The chain is empty.' : `Records ${first} to ${last} are intact.`;
  console.log(json ? JSON.stringify(verdict) : (breach?.message ?? intact));
  return ok;
}
