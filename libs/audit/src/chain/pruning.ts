import type { Statement } from '@penstock/db';

import type { SealedItem } from '../item.ts';
import { type Chain, MOVE_ENDS } from './chain.ts';
import { follow, PAGE } from './verification.ts';

const PRUNE: Statement = {
  name: 'chain-prune',
  text: `WITH moved AS (${MOVE_ENDS}), gone AS (
    DELETE FROM audit_chain WHERE sequence <= $5 AND EXISTS (SELECT FROM moved))
    SELECT FROM moved`,
};

/**
 * Removes one page of the oldest records that are `expendable`, and resolves to its range. It stops
 * at a breach, so that evidence of tampering is never pruned.
 */
export async function prune(
  chain: Chain,
  expendable: (item: SealedItem) => boolean,
): Promise<{ first: number; last: number } | undefined> {
  for (;;) {
    const ends = await chain.ends();
    if (!chain.isSigned(ends)) return undefined;
    const page = await chain.after(ends.pruned.sequence, PAGE);
    const kept = page.findIndex((item) => !expendable(item));
    const { reached } = follow(chain, ends.pruned, kept < 0 ? page : page.slice(0, kept));
    if (reached === ends.pruned) return undefined;
    const values = [...chain.move(ends, { pruned: reached }), reached.sequence];
    const moved = await chain.database.query(PRUNE, values);
    if (moved.length > 0) return { first: ends.pruned.sequence + 1, last: reached.sequence };
  }
}
