import type { Imported } from '@penstock/db';

import type { Result } from './import-forms.ts';

/** In place of a digest, so that the next import tries again. */
export const UNFINISHED = '';

interface Found {
  id: string;
  /** The digest of the item. */
  sent: string;
  /** The digest of what Penstock has in its place, if anything. */
  stored?: string;
  /** The id of something else that stands for it. */
  counterpart?: string;
}

/** An import overwrites only what an import wrote, and nobody has changed since. */
export function verdictOn(
  { id, sent, stored, counterpart }: Found,
  earlier: Pick<Imported, 'targetId' | 'sent' | 'stored'> | undefined,
): Omit<Result, 'id'> {
  if (!earlier) {
    if (counterpart) {
      const note = 'An account with this address exists. It keeps its password and its role.';
      return { outcome: 'matched', target: counterpart, notes: [note] };
    }
    if (stored)
      return { outcome: 'kept', unfinished: true, notes: ['Penstock has its own with this id.'] };
    return { outcome: 'created', target: id, notes: [] };
  }
  const unfinished = earlier.sent === UNFINISHED;
  if (!stored) return { outcome: 'kept', unfinished, notes: ['It has been deleted in Penstock.'] };

  const target = earlier.targetId;
  if (sent === earlier.sent) return { outcome: 'unchanged', target, notes: [] };
  if (stored === earlier.stored) return { outcome: 'updated', target, notes: [] };
  if (unfinished) {
    const note = 'It was moved in part, and then changed in Penstock. Finish it there.';
    return { outcome: 'kept', target, unfinished, notes: [note] };
  }
  return { outcome: 'kept', target, notes: ["It has changed on both sides. Penstock's stays."] };
}
