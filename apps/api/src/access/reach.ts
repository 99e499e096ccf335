/** Lifts the owner check. Whoever passes it has checked a role or a grant, and audits the access. */
export const ALL_USERS = Symbol('all users');

/** Whose chats and files are within reach. A role does not widen it. */
export type Reach = { id: string } | typeof ALL_USERS;

export function ownedWithin(reach: Reach): { userId?: string } {
  return reach === ALL_USERS ? {} : { userId: reach.id };
}

/** For the routes on which an administrator reaches other users' things. */
export function reachOf(caller: { id: string; role: string }): Reach {
  return caller.role === 'admin' ? ALL_USERS : caller;
}
