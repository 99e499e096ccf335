import { Fault } from '@penstock/protocol';

import { ALL_USERS, type Reach } from '../../access/index.ts';
import type { Caller } from '../../identity/caller.ts';
import type { InstalledPlugin } from '../installed-plugin.ts';

export type DataGrant = 'user_data' | 'all_users_data';
type Holder = { caller: Caller; plugin: InstalledPlugin };

export function holds({ plugin }: Holder, grant: DataGrant): boolean {
  return plugin.policy.grants.some((given) => given === grant || given === 'all_users_data');
}

export function need(holder: Holder, grant: DataGrant, what: string): void {
  if (holds(holder, grant)) return;
  throw new Fault('forbidden', `To reach ${what}, the plugin needs the \`${grant}\` grant.`);
}

/** Only a grant widens it: an administrator's plugins reach no more than anyone's. */
export function reachOf(holder: Holder): Reach {
  return holds(holder, 'all_users_data') ? ALL_USERS : holder.caller;
}

/** For a list of one user's things, or without an id, everyone's. */
export function reachOver(holder: Holder, userId: string | null | undefined, what: string): Reach {
  if (userId === holder.caller.id) need(holder, 'user_data', `the user's other ${what}`);
  else need(holder, 'all_users_data', `other users' ${what}`);
  return userId ? { id: userId } : ALL_USERS;
}
