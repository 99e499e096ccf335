import { Fault } from '@penstock/protocol';

import { type Memories, memoryOperation, memoryRecord, queryResult } from '../../memories/index.ts';
import { newNote, noteChanges, noteRecord, type Notes } from '../../notes/index.ts';
import { need } from '../../plugins/policy/data-grants.ts';
import { type Invocation, type Operations, withinLimit } from './invocation.ts';

const MAX_NOTES = 500;

/** No grant opens one user's memories or notes to another's turn. */
function ownOnly(invocation: Invocation, what: string, userId?: string | null): Invocation {
  need(invocation, 'user_data', `the user's ${what}`);
  if (!userId || userId === invocation.caller.id) return invocation;
  throw new Fault('forbidden', `A plugin reaches only the ${what} of the user whose turn it is.`);
}

export function personalOperations(
  memories: Memories,
  notes: Notes,
): Operations<'memories.' | 'notes.'> {
  return {
    'memories.list': async ({ user_id }, invocation) =>
      (await memories.of(ownOnly(invocation, 'memories', user_id).caller)).map(memoryRecord),

    'memories.query': async ({ content, k }, invocation) =>
      queryResult(await memories.of(ownOnly(invocation, 'memories').caller), content, k ?? 1),

    'memories.change': async ({ user_id, ...given }, invocation) => {
      const by = ownOnly(invocation, 'memories', user_id);
      const operation = memoryOperation.parse(given);
      const exists =
        operation.action === 'add' ||
        (await memories.of(by.caller)).some(({ id }) => id === operation.id);
      return exists ? memoryRecord(await memories.change(by, operation)) : null;
    },

    'notes.list': async ({ user_id, id }, invocation) => {
      const { caller } = ownOnly(invocation, 'notes', user_id);
      const { items } = await notes.list(caller, {
        ids: id ? [id] : undefined,
        take: MAX_NOTES + 1,
      });
      return withinLimit(items, MAX_NOTES).map((note) => noteRecord(note, caller));
    },

    'notes.save': async ({ user_id, id, note }, invocation) => {
      const by = ownOnly(invocation, 'notes', user_id);
      // Who may read a note is for its user to say.
      const form = noteChanges.pick({ title: true, data: true, meta: true }).parse(note);
      const saved = id
        ? await notes.update(by, id, () => form)
        : await notes.create(by, newNote.parse(form));
      return noteRecord(saved, by.caller);
    },

    'notes.delete': async ({ id }, invocation) => {
      await notes.delete(ownOnly(invocation, 'notes'), id);
      return true;
    },
  };
}
