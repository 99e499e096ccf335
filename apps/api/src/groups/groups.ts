import { randomUUID } from 'node:crypto';

import { BadRequestException, Injectable, UnauthorizedException } from '@nestjs/common';
import { type Actor, AuditLog } from '@penstock/audit';
import { Database, type Prisma, type Transaction, type User } from '@penstock/db';
import type { JsonObject } from '@penstock/protocol';

import type { Caller } from '../identity/caller.ts';
import type { GroupChanges, NewGroupForm } from './group-forms.ts';

const include = { members: { select: { userId: true } } } as const;
export type GroupWithMembers = Prisma.GroupGetPayload<{ include: typeof include }>;

/** Open WebUI answers 401 here, not 404. */
class NoSuchGroup extends UnauthorizedException {
  constructor() {
    super('There is no such group.');
  }
}

@Injectable()
export class Groups {
  constructor(
    private readonly database: Database,
    private readonly audit: AuditLog,
  ) {}

  /** Administrators see every group, and others the ones they are in. */
  visibleTo(caller: Caller): Promise<GroupWithMembers[]> {
    const where = caller.role === 'admin' ? {} : { id: { in: caller.groupIds } };
    return this.database.prisma.group.findMany({ where, include, orderBy: { name: 'asc' } });
  }

  async get(id: string): Promise<GroupWithMembers> {
    const group = await this.database.prisma.group.findUnique({ where: { id }, include });
    if (!group) throw new NoSuchGroup();
    return group;
  }

  async members(id: string): Promise<User[]> {
    await this.get(id);
    const where = { memberships: { some: { groupId: id } } };
    return this.database.prisma.user.findMany({ where, orderBy: { email: 'asc' } });
  }

  async create(form: NewGroupForm, actor: Actor): Promise<GroupWithMembers> {
    const id = randomUUID();
    const { name, description = '', user_ids } = form;
    const detail = { group_id: id, name, user_ids };
    await this.audit.change({ action: 'group.create', actor, detail }, async (tx) => {
      await tx.group.create({
        data: { ...columnsOf(form), id, name, description, userId: actor.id },
      });
      if (user_ids) await enrol(tx, id, user_ids);
    });
    return this.get(id);
  }

  async update(id: string, changes: GroupChanges, actor: Actor): Promise<GroupWithMembers> {
    const { name, user_ids } = changes;
    await this.change('group.update', id, { name, user_ids }, actor, async (tx) => {
      await tx.group.updateMany({ where: { id }, data: columnsOf(changes) });
      if (!user_ids) return;
      await tx.groupMember.deleteMany({ where: { groupId: id } });
      await enrol(tx, id, user_ids);
    });
    return this.get(id);
  }

  async addUsers(id: string, userIds: string[], actor: Actor): Promise<GroupWithMembers> {
    await this.change('group.add_users', id, { user_ids: userIds }, actor, (tx) =>
      enrol(tx, id, userIds),
    );
    return this.get(id);
  }

  async removeUsers(id: string, userIds: string[], actor: Actor): Promise<GroupWithMembers> {
    await this.change('group.remove_users', id, { user_ids: userIds }, actor, (tx) =>
      tx.groupMember.deleteMany({ where: { groupId: id, userId: { in: userIds } } }),
    );
    return this.get(id);
  }

  async delete(id: string, actor: Actor): Promise<void> {
    await this.change('group.delete', id, {}, actor, (tx) => tx.group.delete({ where: { id } }));
  }

  /** Touches the group first, which proves that it exists and keeps it so until the commit. */
  private async change(
    action: string,
    id: string,
    detail: JsonObject,
    actor: Actor,
    work: (tx: Transaction) => Promise<unknown>,
  ): Promise<void> {
    await this.audit.change({ action, actor, detail: { group_id: id, ...detail } }, async (tx) => {
      const touched = await tx.group.updateMany({ where: { id }, data: { updatedAt: new Date() } });
      if (touched.count === 0) throw new NoSuchGroup();
      await work(tx);
    });
  }
}

function columnsOf({
  name,
  description,
  permissions,
  data,
}: GroupChanges): Partial<
  Pick<Prisma.GroupCreateInput, 'name' | 'description' | 'permissions' | 'data'>
> {
  return { name, description, permissions: permissions ?? undefined, data: data ?? undefined };
}

async function enrol(tx: Transaction, groupId: string, userIds: string[]): Promise<void> {
  const users = await tx.user.findMany({ where: { id: { in: userIds } }, select: { id: true } });
  const known = new Set(users.map(({ id }) => id));
  const unknown = userIds.find((id) => !known.has(id));
  if (unknown !== undefined) throw new BadRequestException(`No user has the id "${unknown}".`);

  const data = userIds.map((userId) => ({ groupId, userId }));
  await tx.groupMember.createMany({ data, skipDuplicates: true });
}
