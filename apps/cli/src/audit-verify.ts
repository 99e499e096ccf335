import { Chain, type Verdict, verify } from '@penstock/audit';
import type { Settings } from '@penstock/settings';

import { openDatabase, requireEmbedded } from './database.ts';
import type { Lifetime } from './lifetime.ts';
import { chosenServer } from './remote/login.ts';
import { print } from './remote/output.ts';

export async function verifyAudit(
  settings: Settings,
  lifetime: Lifetime,
  { server, json }: { server?: boolean; json?: boolean },
): Promise<boolean> {
  const verdict = server
    ? await (await chosenServer()).get<Verdict>('/api/v1/audit/verify')
    : await verifyStored(settings, lifetime);
  const { ok, first, last, breach } = verdict;
  const intact = last < first ? 'The chain is empty.' : `Records ${first} to ${last} are intact.`;
  print(json ? JSON.stringify(verdict) : (breach?.message ?? intact));
  return ok;
}

/** Reads the database itself, with the server's settings, so that it trusts no running server. */
async function verifyStored(settings: Settings, lifetime: Lifetime): Promise<Verdict> {
  if (!settings.DATABASE_URL) requireEmbedded(settings.PENSTOCK_DATA_DIR);
  const { database, vault } = await openDatabase(settings, lifetime);
  return verify(new Chain(database, vault));
}
