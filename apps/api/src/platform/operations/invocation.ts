import { Fault, type PlatformOperation, type platformOperations } from '@penstock/protocol';
import type { ItemOf, ParamsOf, ResultOf } from '@penstock/rpc';

import type { Requester } from '../../identity/caller.ts';
import type { InstalledPlugin } from '../../plugins/index.ts';
import type { Capability } from '../../turns/running/capabilities.ts';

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

export function withinLimit<Row>(rows: Row[], limit = MAX_ROWS): Row[] {
  if (rows.length <= limit) return rows;
  throw new Fault('limit_exceeded', `A plugin can read at most ${limit} of these at once.`);
}
