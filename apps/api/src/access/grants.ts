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

type Principal = Pick<Caller, 'id' | 'role' | 'groupIds'>;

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
