import { randomUUID } from 'node:crypto';

import { Injectable, NotFoundException } from '@nestjs/common';
import { AuditLog } from '@penstock/audit';
import { Database, type KnowledgeBase, type Prisma } from '@penstock/db';
import { Fault } from '@penstock/protocol';

import {
  type Grant,
  grantsFrom,
  may,
  type Permission,
  type Principal,
  readableBy,
  vetSharing,
} from '../access/index.ts';
import { containing, type Page, type Window } from '../http/pages.ts';
import type { Requester } from '../identity/caller.ts';
import type { BaseChanges, NewBaseForm } from './knowledge-forms.ts';

export type Base = Omit<KnowledgeBase, 'grants'> & { grants: Grant[]; fileCount: number };

const COUNTED = { _count: { select: { files: true } } } as const;

/** Access is read from the database each time, so a revocation counts at once. */
@Injectable()
export class KnowledgeBases {
  constructor(
    private readonly database: Database,
    private readonly audit: AuditLog,
  ) {}

  /** Those that the reader may read, the latest first. */
  async list(
    reader: Principal,
    { ids, query, ...window }: { ids?: string[]; query?: string } & Window = {},
  ): Promise<Page<Base>> {
    const { knowledgeBase: table } = this.database.prisma;
    const text = containing(query);
    const wanted = { id: ids && { in: ids }, OR: [{ name: text }, { description: text }] };
    const where = { AND: [readableBy(reader), wanted] };
    const orderBy: Prisma.KnowledgeBaseOrderByWithRelationInput[] = [
      { updatedAt: 'desc' },
      { id: 'asc' },
    ];
    const [rows, total] = await Promise.all([
      table.findMany({ where, orderBy, include: COUNTED, ...window }),
      table.count({ where }),
    ]);
    return { items: rows.map(baseOf), total };
  }

  /** One that the caller may not read is not found, like one that does not exist. */
  async get(caller: Principal, id: string, permission: Permission = 'read'): Promise<Base> {
    const [base] = (await this.list(caller, { ids: [id] })).items;
    if (!base)
      throw new NotFoundException(`You have no knowledge base with the id "${id.slice(0, 100)}".`);
    if (may(caller, permission, base)) return base;
    throw new Fault('forbidden', 'You may read this knowledge base, but not change it.');
  }

  async create({ caller, actor }: Requester, form: NewBaseForm): Promise<Base> {
    await this.requireCreator(caller);
    const { name, description = '' } = form;
    const [id, grants] = [randomUUID(), grantsFrom(form) ?? []];
    vetSharing(caller, grants);
    const data = { id, userId: caller.id, name, description, grants };
    const event = { action: 'knowledge.create', actor, detail: { knowledge_id: id, grants } };
    return baseOf(
      await this.audit.change(event, (tx) => tx.knowledgeBase.create({ data, include: COUNTED })),
    );
  }

  async update({ caller, actor }: Requester, id: string, changes: BaseChanges): Promise<Base> {
    const before = await this.get(caller, id, 'write');
    const grants = grantsFrom(changes);
    vetSharing(caller, grants ?? [], before.grants);
    const data = { name: changes.name, description: changes.description, grants };
    await this.audit.change(
      { action: 'knowledge.update', actor, detail: { knowledge_id: id, grants } },
      (tx) => tx.knowledgeBase.updateMany({ where: { id }, data }),
    );
    return this.get({ ...caller, role: 'admin' }, id);
  }

  /** Its files stay with their owners. */
  async delete({ caller, actor }: Requester, id: string): Promise<void> {
    await this.get(caller, id, 'write');
    await this.audit.change(
      { action: 'knowledge.delete', actor, detail: { knowledge_id: id } },
      (tx) => tx.knowledgeBase.deleteMany({ where: { id } }),
    );
  }

  private async requireCreator({ role, groupIds }: Principal): Promise<void> {
    if (role !== 'user') return;
    const permissions = { path: ['workspace', 'knowledge'], equals: true };
    if (await this.database.prisma.group.count({ where: { id: { in: groupIds }, permissions } }))
      return;
    const who =
      'an administrator, an author, or in a group with the permission `workspace.knowledge`';
    throw new Fault('forbidden', `To create a knowledge base, you must be ${who}.`);
  }
}

function baseOf({ _count, ...row }: KnowledgeBase & { _count: { files: number } }): Base {
  return { ...row, grants: row.grants as Grant[], fileCount: _count.files };
}
