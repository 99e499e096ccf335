import type { Database } from '@penstock/db';
import { BrokenSeal, type Vault } from '@penstock/secrets';
import { StartupError } from '@penstock/settings';

/**
 * With the wrong key, a replica could read no secret and would write ones that nobody else can.
 * With the right one, the vault goes on to derive what it did under the database's first key.
 */
export async function checkVaultKey({ prisma }: Database, vault: Vault): Promise<void> {
  const data = { id: 1, sealed: vault.sealRoot() };
  await prisma.keyCheck.createMany({ data, skipDuplicates: true });
  const { sealed } = await prisma.keyCheck.findUniqueOrThrow({ where: { id: data.id } });

  try {
    vault.adoptRoot(sealed);
  } catch (error) {
    if (!(error instanceof BrokenSeal)) throw error;
    throw new StartupError(
      "The database's secrets are encrypted with another key. Set PENSTOCK_SECRET_KEY to the key " +
        'it was first started with, or last changed to. If none was set, that is secret.key in its PENSTOCK_DATA_DIR.',
    );
  }
}
