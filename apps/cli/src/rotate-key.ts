import { AuditLog } from '@penstock/audit';
import { type Database, rewriteSealed } from '@penstock/db';
import { Vault } from '@penstock/secrets';
import { type Settings, StartupError } from '@penstock/settings';

import { openDatabase, requireEmbedded } from './database.ts';
import type { Lifetime } from './lifetime.ts';

const REPLICA_ID = 'rotation';

export async function rotateKey(settings: Settings, lifetime: Lifetime): Promise<boolean> {
  const { PENSTOCK_NEW_SECRET_KEY: secret } = settings;
  if (!secret) throw new StartupError('Set PENSTOCK_NEW_SECRET_KEY to the key to change to.');
  if (!settings.DATABASE_URL) requireEmbedded(settings.PENSTOCK_DATA_DIR);
  const { database, vault } = await openDatabase(settings, lifetime);
  // The embedded database admits one process, so opening it has shown that no other runs.
  if (settings.DATABASE_URL) await requireNoReplica(database);

  const successor = new Vault(secret);
  const audit = await AuditLog.start(database, REPLICA_ID);
  lifetime.own({ close: () => audit.stop() });
  const count = await audit.attempt({ action: 'key.rotate', actor: null }, () =>
    rewriteSealed(database, (sealed) => vault.resealFor(successor, sealed)),
  );
  console.log(
    `Encrypted ${count} values again. Start Penstock with the new key as PENSTOCK_SECRET_KEY.`,
  );
  return true;
}

/** One that went on with the old key would write secrets that nobody could read afterwards. */
async function requireNoReplica({ prisma }: Database): Promise<void> {
  const alive = await prisma.$queryRaw<unknown[]>`
    SELECT id FROM replicas WHERE id <> ${REPLICA_ID} AND seen_at > now() - interval '10 seconds'`;
  if (alive.length === 0) return;
  throw new StartupError(
    'An API replica is running. Stop them all, wait ten seconds, and try again.',
  );
}
