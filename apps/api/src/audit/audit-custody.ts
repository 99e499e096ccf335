import { Injectable } from '@nestjs/common';
import {
  type Actor,
  AuditLog,
  Chain,
  ExportCursor,
  type ExportStatus,
  REWIND,
  type Verdict,
  verify,
} from '@penstock/audit';
import { Database } from '@penstock/db';
import { Vault } from '@penstock/secrets';

/** The state of the chain and of its export. */
@Injectable()
export class AuditCustody {
  private readonly chain: Chain;

  constructor(
    private readonly database: Database,
    private readonly audit: AuditLog,
    vault: Vault,
  ) {
    this.chain = new Chain(database, vault);
  }

  status(): Promise<ExportStatus> {
    return new ExportCursor(this.database).status();
  }

  async verify(actor: Actor): Promise<Verdict> {
    const verdict = await verify(this.chain);
    const event = { action: 'audit.verify', actor, detail: { ...verdict } };
    await this.audit.record(event, verdict.ok ? 'success' : 'failure');
    return verdict;
  }

  /** Resolves to the first record that will be sent again, if there is any since then. */
  replay(since: Date, actor: Actor): Promise<number | null> {
    return this.audit.change({ action: 'audit.replay', actor, detail: { since } }, async (tx) => {
      const [first] = await tx.$queryRawUnsafe<{ sequence: number }[]>(REWIND, since);
      return first?.sequence ?? null;
    });
  }
}
