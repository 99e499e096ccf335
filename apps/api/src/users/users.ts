import { randomUUID } from 'node:crypto';

import { BadRequestException, ForbiddenException, Injectable } from '@nestjs/common';
import { type Actor, type AuditEvent, AuditLog } from '@penstock/audit';
import {
  Database,
  failedWith,
  type Prisma,
  type Statement,
  type Transaction,
  type User,
} from '@penstock/db';

import { containing, windowOf } from '../http/pages.ts';
import { hashPassword } from './passwords.ts';
import type { NewUserForm, UserChanges, UserSearch } from './user-forms.ts';
import type { ProfileSource } from './user-views.ts';

const withGroups = {
  memberships: { select: { groupId: true }, orderBy: { groupId: 'asc' } },
} as const;

export type ListedUser = Prisma.UserGetPayload<{ include: typeof withGroups }>;
export type UserWithGroups = ProfileSource & Pick<ListedUser, 'memberships'>;
type NewUserRow = Pick<User, 'id' | 'email' | 'name' | 'role' | 'passwordHash' | 'profileImageUrl'>;

/** Through Prisma, a list this long costs several times as much. */
const ALL_USERS: Statement = {
  name: 'all users',
  text: `SELECT id, email, name, role, subject, is_active AS "isActive",
      profile_image_url AS "profileImageUrl", created_at AS "createdAt", updated_at AS "updatedAt",
      coalesce(memberships, '[]') AS memberships
    FROM users LEFT JOIN (
      SELECT user_id, json_agg(json_build_object('groupId', group_id) ORDER BY group_id) AS memberships
      FROM group_members GROUP BY user_id
    ) AS members ON user_id = id ORDER BY email`,
};

/** Open WebUI answers 400 here, not 404. */
class NoSuchUser extends BadRequestException {
  constructor() {
    super('There is no such user.');
  }
}

@Injectable()
export class Users {
  constructor(
    private readonly database: Database,
    private readonly audit: AuditLog,
  ) {}

  all(): Promise<UserWithGroups[]> {
    return this.database.query(ALL_USERS, []);
  }

  async search({ query, page }: UserSearch): Promise<{ users: ListedUser[]; total: number }> {
    const text = containing(query);
    const where = { OR: [{ name: text }, { email: text }] };
    const [users, total] = await Promise.all([
      this.database.prisma.user.findMany({
        where,
        include: withGroups,
        orderBy: { email: 'asc' },
        ...windowOf({ page }),
      }),
      this.database.prisma.user.count({ where }),
    ]);
    return { users, total };
  }

  async get(id: string): Promise<ListedUser> {
    const user = await this.database.prisma.user.findUnique({ where: { id }, include: withGroups });
    if (!user) throw new NoSuchUser();
    return user;
  }

  async create(form: NewUserForm, actor: Actor): Promise<User> {
    const data = await newUserRow(form);
    return this.audit.change(creationEvent(data, actor), (tx) =>
      tx.user.create({ data }).catch(explainRefusal),
    );
  }

  /** Changes only what the form names. A new password ends the user's sessions, and deactivation their keys too. */
  async update(id: string, changes: UserChanges, actor: Actor): Promise<ListedUser> {
    const { name, email, role, password, is_active: isActive } = changes;
    const profileImageUrl = changes.profile_image_url ?? undefined;
    const passwordHash = password ? await hashPassword(password) : undefined;
    const detail = {
      user_id: id,
      name,
      email,
      role,
      is_active: isActive,
      password_changed: Boolean(password),
    };

    await this.audit.change({ action: 'user.update', actor, detail }, async (tx) => {
      const data = { name, email, role, isActive, profileImageUrl, passwordHash };
      await tx.user.update({ where: { id }, data }).catch(explainRefusal);
      const theirs = { where: { userId: id } };
      if (passwordHash || isActive === false) await tx.session.deleteMany(theirs);
      if (isActive === false) {
        await tx.apiKey.deleteMany(theirs);
        await tx.toolServerToken.deleteMany(theirs);
        await tx.toolListing.deleteMany(theirs);
      }
      await requireAnAdministrator(tx);
    });
    return this.get(id);
  }

  /** Their credentials, memberships and valves go with them. Their plugins and models stay. */
  async delete(id: string, actor: Actor): Promise<void> {
    const { email } = await this.get(id);
    const event = { action: 'user.delete', actor, detail: { user_id: id, email } };
    await this.audit.change(event, async (tx) => {
      await tx.user.delete({ where: { id } }).catch(explainRefusal);
      await requireAnAdministrator(tx);
    });
  }
}

export async function newUserRow(
  form: Omit<NewUserForm, 'password'> & { password?: string },
): Promise<NewUserRow> {
  return {
    id: randomUUID(),
    email: form.email,
    name: form.name,
    role: form.role,
    passwordHash: form.password ? await hashPassword(form.password) : null,
    profileImageUrl: form.profile_image_url ?? '/user.png',
  };
}

export function creationEvent({ id, email, role }: NewUserRow, actor: Actor | null): AuditEvent {
  return { action: 'user.create', actor, detail: { user_id: id, email, role } };
}

/**
 * Call it after the change. That has locked the epoch, so of two administrators who remove each
 * other at once, the second sees what the first did.
 */
export async function requireAnAdministrator(tx: Transaction): Promise<void> {
  if ((await tx.user.count({ where: { role: 'admin', isActive: true } })) > 0) return;
  throw new ForbiddenException(
    'The last administrator cannot be removed, deactivated or given another role.',
  );
}

function explainRefusal(error: unknown): never {
  if (failedWith(error, 'missing')) throw new NoSuchUser();
  if (failedWith(error, 'duplicate')) {
    throw new BadRequestException('Another user has this e-mail address.');
  }
  throw error;
}
