import type { Transaction } from '@penstock/db';
import type { JsonObject } from '@penstock/protocol';

import type { Requester } from '../identity/caller.ts';
import type { Proposal } from './import-forms.ts';

/** All that an update would overwrite, so that a change to any of it shows. */
export interface State {
  id: string;
}

interface Basics<Item> {
  /** Of those that exist. */
  states(ids: string[], tx: Transaction): Promise<State[]>;
  /** The id of something in Penstock that already stands for the item. */
  counterpartOf?(item: Item, tx: Transaction): Promise<string | undefined>;
  /** Throws what `write` would, as far as can be told without writing. */
  check?(item: Item): unknown;
  proposalFor?(item: Item): Promise<Proposal | undefined>;
}

/** Writes rows itself, to keep their ids, owners and dates. A batch commits with one audit record. */
export interface RowMover<Item> extends Basics<Item> {
  write(tx: Transaction, items: Item[], by: Requester): Promise<unknown>;
  /** For the audit, besides the id. Never content or a secret. */
  detailOf(item: Item): JsonObject;
  afterwards?(): Promise<void>;
}

/** Goes through the feature's own service, which checks, seals and audits each change. */
export interface ServiceMover<Item> extends Basics<Item> {
  save(item: Item, by: Requester): Promise<unknown>;
}

export type Mover<Item> = RowMover<Item> | ServiceMover<Item>;

/** Part of the item has been saved. The next import goes on from there. */
export class Unfinished extends Error {}
