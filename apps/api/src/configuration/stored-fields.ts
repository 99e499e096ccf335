import type { Transaction } from '@penstock/db';
import type { Vault } from '@penstock/secrets';

/** A few settings that administrators change one at a time. Those never changed keep their defaults. */
export class StoredFields<Fields extends object> {
  constructor(
    private readonly name: string,
    private readonly defaults: Fields,
    private readonly vault: Vault,
  ) {}

  async read(tx: Transaction): Promise<Fields> {
    const { name, defaults, vault } = this;
    const row = await tx.configuration.findUnique({ where: { name } });
    return { ...defaults, ...(row && (vault.open(row.sealed, name) as Partial<Fields>)) };
  }

  async write(tx: Transaction, changes: Partial<Fields>): Promise<Fields> {
    const { name, vault } = this;
    // Writing first takes the epoch's lock, so that no other change comes between read and write.
    const data = { name, sealed: vault.seal({}, name) };
    await tx.configuration.createMany({ data, skipDuplicates: true });
    const fields = { ...(await this.read(tx)), ...changes };
    await tx.configuration.update({ where: { name }, data: { sealed: vault.seal(fields, name) } });
    return fields;
  }
}
