import type { Database } from '@penstock/db';
import { BrokenSeal, type Vault } from '@penstock/secrets';
import { StartupError } from '@penstock/settings';

const CONTEXT = 'key check';

/** With the wrong key, a replica could read no secret and would write ones that nobody else can. */
export async function checkVaultKey({ prisma }: Database, vault: Vault): Promise<void> {
  const data = { id: 1, sealed: vault.seal(true, CONTEXT) };
  await prisma.keyCheck.createMany({ data, skipDuplicates: true });
  const { sealed } = await prisma.keyCheck.findUniqueOrThrow({ where: { id: data.id } });

  try {
    vault.open(sealed, CONTEXT);
  } catch (error) {
    if (!(error instanceof BrokenSeal)) throw error;
    throw new StartupError(
      "The database's secrets are encrypted with another key. Set PENSTOCK_SECRET_KEY to the key " +
        'it was first started with. If none was set, that is secret.key in its PENSTOCK_DATA_DIR.',
    );
  }
}
