import { Injectable } from '@nestjs/common';
import { Database, type Transaction } from '@penstock/db';
import { Vault } from '@penstock/secrets';
import type { z } from 'zod';

import { requireWritten, type Revision } from '../http/revisions.ts';

/** Rows of the configuration, each sealed as a whole. A write raises the epoch. */
@Injectable()
export class SealedSettings {
  constructor(
    private readonly database: Database,
    private readonly vault: Vault,
  ) {}

  async read<Value>(name: string, schema: z.ZodType<Value>): Promise<Revision<Value>> {
    const row = await this.database.prisma.configuration.findUnique({ where: { name } });
    const value = schema.parse(row ? this.vault.open(row.sealed, name) : {});
    return { value, seal: row?.sealed ?? null };
  }

  /** For use within `revise`: it writes only over the seal that was read. Gives the new one. */
  async write(tx: Transaction, name: string, value: object, old: string | null): Promise<string> {
    const data = { name, sealed: this.vault.seal(value, name) };
    requireWritten(
      old === null
        ? await tx.configuration.createMany({ data, skipDuplicates: true })
        : await tx.configuration.updateMany({ where: { name, sealed: old }, data }),
    );
    return data.sealed;
  }
}
