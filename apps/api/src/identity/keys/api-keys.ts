import { randomUUID } from 'node:crypto';

import {
  BadRequestException,
  ForbiddenException,
  Injectable,
  NotFoundException,
} from '@nestjs/common';
import { type Actor, AuditLog } from '@penstock/audit';
import { type ApiKey, Database } from '@penstock/db';

import { containing, type Page, type PageQuery, windowOf } from '../../http/pages.ts';
import { API_KEY_PREFIX, hashToken, newToken } from '../tokens.ts';
import type { KeyForm } from './key-forms.ts';

const MAX_KEYS = 100;
const DEFAULT_KEY: KeyForm = { name: 'Default', scopes: ['chat', 'manage', 'audit'] };

interface NewKey {
  key: ApiKey;
  /** Shown once, and never stored. */
  secret: string;
}

/** A key may do what both its owner's role and its scopes allow. */
@Injectable()
export class ApiKeys {
  constructor(
    private readonly database: Database,
    private readonly audit: AuditLog,
  ) {}

  list(userId: string): Promise<ApiKey[]> {
    return this.database.prisma.apiKey.findMany({
      where: { userId },
      orderBy: { createdAt: 'asc' },
    });
  }

  /** Everyone's, newest first. */
  async search(search: PageQuery): Promise<Page<ApiKey & { user: { email: string } }>> {
    const text = containing(search.query);
    const where = { OR: [{ name: text }, { hint: text }, { user: { email: text } }] };
    const [items, total] = await Promise.all([
      this.database.prisma.apiKey.findMany({
        where,
        include: { user: { select: { email: true } } },
        orderBy: [{ createdAt: 'desc' }, { id: 'asc' }],
        ...windowOf(search),
      }),
      this.database.prisma.apiKey.count({ where }),
    ]);
    return { items, total };
  }

  async create(form: KeyForm, owner: Actor, isDefault = false): Promise<NewKey> {
    const secret = API_KEY_PREFIX + newToken();
    const [id, userId, hint] = [randomUUID(), owner.id, `${API_KEY_PREFIX}...${secret.slice(-4)}`];
    const event = {
      action: 'api_key.create',
      actor: owner,
      detail: { api_key_id: id, hint, ...form },
    };
    if (form.scopes.includes('delegate') && owner.role !== 'admin') {
      await this.audit.record(event, 'denied');
      throw new ForbiddenException(
        'Only an administrator may make a key with the scope "delegate".',
      );
    }
    const data = {
      id,
      userId,
      hint,
      isDefault,
      tokenHash: hashToken(secret),
      name: form.name,
      scopes: form.scopes,
      expiresAt: form.expires_at ? new Date(form.expires_at * 1000) : null,
      turnsPerMinute: form.turns_per_minute,
      concurrentTurns: form.concurrent_turns,
    };
    const key = await this.audit.change(event, async (tx) => {
      // Deleting locks the epoch, so of two replacements at once, the second removes the first.
      if (isDefault) await tx.apiKey.deleteMany({ where: { userId, isDefault } });
      if ((await tx.apiKey.count({ where: { userId } })) >= MAX_KEYS) {
        throw new BadRequestException(`A user may have ${MAX_KEYS} keys. Delete one first.`);
      }
      return tx.apiKey.create({ data });
    });
    return { key, secret };
  }

  async revoke(userId: string, id: string, actor: Actor): Promise<void> {
    const event = { action: 'api_key.delete', actor, detail: { api_key_id: id, user_id: userId } };
    await this.audit.change(event, async (tx) => {
      const { count } = await tx.apiKey.deleteMany({ where: { id, userId } });
      if (count === 0) throw new NotFoundException('There is no such API key.');
    });
  }

  /** Open WebUI's routes know of one key for each user. */
  async defaultOf(userId: string): Promise<ApiKey | undefined> {
    return (await this.list(userId)).find(({ isDefault }) => isDefault);
  }

  replaceDefault(owner: Actor): Promise<NewKey> {
    return this.create(DEFAULT_KEY, owner, true);
  }
}
