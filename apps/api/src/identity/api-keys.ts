import { Injectable, NotFoundException } from '@nestjs/common';
import { type Actor, AuditLog } from '@penstock/audit';
import { Database } from '@penstock/db';

import { API_KEY_PREFIX, hashToken, newToken } from './tokens.ts';

/** A user has at most one key, which carries their role and is shown only when it is made. */
@Injectable()
export class ApiKeys {
  constructor(
    private readonly database: Database,
    private readonly audit: AuditLog,
  ) {}

  async replace(owner: Actor): Promise<string> {
    const key = API_KEY_PREFIX + newToken();
    const stored = { tokenHash: hashToken(key), hint: `${API_KEY_PREFIX}...${key.slice(-4)}` };
    const where = { userId: owner.id };
    const event = { action: 'api_key.create', actor: owner, detail: { hint: stored.hint } };
    await this.audit.change(event, (tx) =>
      tx.apiKey.upsert({ where, create: { ...where, ...stored }, update: stored }),
    );
    return key;
  }

  async hint(owner: Actor): Promise<string> {
    const key = await this.database.prisma.apiKey.findUnique({ where: { userId: owner.id } });
    if (!key) throw new NotFoundException('You have no API key.');
    return key.hint;
  }

  /** Resolves with whether there was a key. */
  async revoke(owner: Actor): Promise<boolean> {
    const { count } = await this.audit.change({ action: 'api_key.delete', actor: owner }, (tx) =>
      tx.apiKey.deleteMany({ where: { userId: owner.id } }),
    );
    return count > 0;
  }
}
