import { Fault } from '@penstock/protocol';
import { z } from 'zod';

import type { Caller } from '../identity/caller.ts';

/** The user id that stands for everyone who is signed in. */
export const EVERYONE = '*';

export const grant = z.object({
  principal_type: z.enum(['user', 'group']),
  principal_id: z.string().min(1).max(256),
  permission: z.enum(['read', 'write']),
});
export type Grant = z.infer<typeof grant>;
export type Permission = Grant['permission'];

export type Principal = Pick<Caller, 'id' | 'role' | 'groupIds'>;

/** Administrators and the owner may do anything, and whoever may write may read. */
export function may(
  caller: Principal,
  permission: Permission,
  thing: { userId: string; grants: readonly Grant[] },
): boolean {
  if (caller.role === 'admin' || caller.id === thing.userId) return true;
  return thing.grants.some(
    (given) => (permission === 'read' || given.permission === 'write') && covers(given, caller),
  );
}

function covers({ principal_type: type, principal_id: id }: Grant, caller: Principal): boolean {
  return type === 'group' ? caller.groupIds.includes(id) : id === EVERYONE || id === caller.id;
}

/** The same user without an administrator's reach, which no plugin and no open search may use. */
export function asMember<Who extends Principal>(caller: Who): Who {
  return caller.role === 'admin' ? { ...caller, role: 'user' } : caller;
}

interface Readable {
  OR?: ({ userId: string } | { grants: { array_contains: Partial<Grant>[] } })[];
}

/** `may(caller, 'read', row)`, as a condition on a table with `userId` and `grants`. */
export function readableBy({ id, role, groupIds }: Principal): Readable {
  if (role === 'admin') return {};
  const named = (type: Grant['principal_type'], ids: string[]): NonNullable<Readable['OR']> =>
    ids.map((one) => ({
      grants: { array_contains: [{ principal_type: type, principal_id: one }] },
    }));
  return { OR: [{ userId: id }, ...named('user', [id, EVERYONE]), ...named('group', groupIds)] };
}

/** What is shared with everyone reaches everyone's model, so not every user may do that. */
export function vetSharing(caller: Principal, grants: Grant[], before: Grant[] = []): void {
  const publicIn = (list: Grant[]): Permission[] =>
    list.filter((given) => given.principal_id === EVERYONE).map((given) => given.permission);
  if (caller.role !== 'user') return;
  if (publicIn(grants).every((permission) => publicIn(before).includes(permission))) return;
  throw new Fault('forbidden', 'Only an administrator or an author can share with everyone.');
}
