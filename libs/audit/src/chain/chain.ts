import { createHmac } from 'node:crypto';

import type { Database, Statement } from '@penstock/db';
import type { Vault } from '@penstock/secrets';

import {
  type AuditItem,
  ITEM_COLUMNS,
  type ItemRow,
  itemOf,
  RECORD_FIELDS,
  type SealedItem,
} from '../item.ts';

/** A place in the chain: a record's number, and the digest that covers all up to it. */
export interface Link {
  sequence: number;
  digest: string;
}

/** The chain runs from just after `pruned` to `head`. The signature keeps either from being moved. */
export interface Ends {
  pruned: Link;
  head: Link;
  signature: string;
}

const ORIGIN: Link = { sequence: 0, digest: '' };

const READ_ENDS: Statement = {
  name: 'chain-ends',
  text: 'SELECT pruned, head, signature FROM audit_ends',
};
const CREATE_ENDS: Statement = {
  name: 'chain-create',
  text: `INSERT INTO audit_ends (id, pruned, head, signature)
    SELECT 1, $1::text::jsonb, $1::text::jsonb, $2 WHERE NOT EXISTS (SELECT FROM audit_chain)
    ON CONFLICT DO NOTHING`,
};
const READ_AFTER: Statement = {
  name: 'chain-read',
  text: `SELECT ${ITEM_COLUMNS} FROM audit_chain WHERE sequence > $1 ORDER BY sequence LIMIT $2`,
};

/** Moves the ends to $1, $2 and $3, unless someone else has moved them since they had signature $4. */
export const MOVE_ENDS = `UPDATE audit_ends SET pruned = $1::text::jsonb, head = $2::text::jsonb,
  signature = $3 WHERE signature = $4 RETURNING 1`;

/** Sealed records, each bound to all before it by a key that the database never sees. */
export class Chain {
  private readonly key: string;

  constructor(
    readonly database: Database,
    vault: Vault,
  ) {
    this.key = vault.derive('audit chain');
  }

  /** Undefined if the row that holds them has been deleted. */
  async ends(): Promise<Ends | undefined> {
    const read = async (): Promise<Ends | undefined> =>
      (await this.database.query<Ends>(READ_ENDS, []))[0];
    const ends = await read();
    if (ends) return ends;
    await this.database.query(CREATE_ENDS, [JSON.stringify(ORIGIN), this.sign(ORIGIN, ORIGIN)]);
    return read();
  }

  async after(sequence: number, limit: number): Promise<SealedItem[]> {
    const rows = await this.database.query<ItemRow>(READ_AFTER, [sequence, limit]);
    return rows.map(itemOf) as SealedItem[];
  }

  next(previous: Link, item: AuditItem): Link {
    const sequence = previous.sequence + 1;
    const fields = RECORD_FIELDS.map((field) => item[field]);
    return { sequence, digest: this.mac([previous.digest, sequence, fields]) };
  }

  isSigned(ends: Ends | undefined): ends is Ends {
    return ends !== undefined && ends.signature === this.sign(ends.pruned, ends.head);
  }

  /** The values for `MOVE_ENDS`. */
  move(from: Ends, { pruned = from.pruned, head = from.head }: Partial<Ends>): string[] {
    return [JSON.stringify(pruned), JSON.stringify(head), this.sign(pruned, head), from.signature];
  }

  private sign(pruned: Link, head: Link): string {
    return this.mac(['ends', pruned.sequence, pruned.digest, head.sequence, head.digest]);
  }

  /** PostgreSQL gives a `jsonb` value's keys in one order, so a stored record has one spelling. */
  private mac(value: unknown[]): string {
    return createHmac('sha256', this.key).update(JSON.stringify(value)).digest('hex');
  }
}
