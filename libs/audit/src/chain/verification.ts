import type { Statement } from '@penstock/db';

import type { SealedItem } from '../item.ts';
import type { Chain, Link } from './chain.ts';

export const PAGE = 2000;

export interface Breach {
  problem: 'altered' | 'missing' | 'added' | 'forged_ends';
  sequence?: number;
  id?: string;
  message: string;
}

export interface Verdict {
  ok: boolean;
  /** The records that were found intact run from `first` to `last`. */
  first: number;
  last: number;
  breach?: Breach;
}

const STRAY: Statement = {
  name: 'chain-stray',
  text: `SELECT id, sequence FROM audit_chain
    WHERE sequence <= (SELECT (pruned->>'sequence')::bigint FROM audit_ends)
      OR sequence > (SELECT (head->>'sequence')::bigint FROM audit_ends) LIMIT 1`,
};
/** Finds the first record that has been altered, removed or slipped in. */
export async function verify(chain: Chain): Promise<Verdict> {
  const ends = await chain.ends();
  if (!chain.isSigned(ends)) {
    const message = "The record of the chain's ends has been altered, or the key is wrong.";
    return { ok: false, first: 0, last: 0, breach: { problem: 'forged_ends', message } };
  }
  let reached = ends.pruned;
  let breach: Breach | undefined;
  while (!breach && reached.sequence < ends.head.sequence) {
    const page = await chain.after(
      reached.sequence,
      Math.min(PAGE, ends.head.sequence - reached.sequence),
    );
    ({ reached, breach } = follow(chain, reached, page));
    if (page.length === 0) breach = missing(reached.sequence + 1);
  }
  // Retention may have run meanwhile.
  if (breach?.problem === 'missing' && (await prunedPast(chain, reached))) return verify(chain);
  breach ??= await stray(chain);
  return { ok: !breach, first: ends.pruned.sequence + 1, last: reached.sequence, breach };
}

/** How far the items go on from a link, and what stops them. */
export function follow(
  chain: Chain,
  from: Link,
  items: SealedItem[],
): { reached: Link; breach?: Breach } {
  let reached = from;
  for (const item of items) {
    const link = chain.next(reached, item);
    const { id, sequence, digest } = item;
    if (sequence !== link.sequence) return { reached, breach: missing(link.sequence) };
    if (digest !== link.digest) {
      const message = `Record ${sequence} (${id}) has been altered.`;
      return { reached, breach: { problem: 'altered', sequence, id, message } };
    }
    reached = link;
  }
  return { reached };
}

function missing(sequence: number): Breach {
  return { problem: 'missing', sequence, message: `Record ${sequence} is missing.` };
}

async function prunedPast(chain: Chain, { sequence }: Link): Promise<boolean> {
  const ends = await chain.ends();
  return chain.isSigned(ends) && ends.pruned.sequence > sequence;
}

async function stray({ database }: Chain): Promise<Breach | undefined> {
  const [found] = await database.query<{ id: string; sequence: number }>(STRAY, []);
  const message = `Record ${found?.sequence} (${found?.id}) lies outside the chain.`;
  return found && { problem: 'added', ...found, message };
}
