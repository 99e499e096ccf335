import { Fault, type PlatformOperation, type platformOperations } from '@penstock/protocol';
import type { ItemOf, ParamsOf, ResultOf } from '@penstock/rpc';

import { ALL_USERS, type Reach } from '../../access/index.ts';
import type { Requester } from '../../identity/caller.ts';
import type { InstalledPlugin } from '../../plugins/index.ts';
import type { Capability } from '../capabilities.ts';

/** More would have to be cut short, and a count over it would be wrong. */
export const MAX_ROWS = 10_000;

/** One call of the platform. The caller and the plugin's grants are as they stand now. */
export interface Invocation<Item = never> extends Requester {
  capability: Capability;
  plugin: InstalledPlugin;
  signal: AbortSignal;
  send(item: Item): Promise<void> | void;
}

type Method<Name extends PlatformOperation> = (typeof platformOperations)[Name];

/** The handlers of the operations whose names start with `Prefix`. */
export type Operations<Prefix extends string = ''> = {
  [Name in PlatformOperation & `${Prefix}${string}`]: (
    params: ParamsOf<Method<Name>>,
    invocation: Invocation<ItemOf<Method<Name>>>,
  ) => Promise<ResultOf<Method<Name>>>;
};

export type DataGrant = 'user_data' | 'all_users_data';
type Holder = Pick<Invocation, 'caller' | 'plugin'>;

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

export function withinLimit<Row>(rows: Row[], limit = MAX_ROWS): Row[] {
  if (rows.length <= limit) return rows;
  throw new Fault('limit_exceeded', `A plugin can read at most ${limit} of these at once.`);
}
