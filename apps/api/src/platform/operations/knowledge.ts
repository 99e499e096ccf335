import { asMember } from '../../access/index.ts';
import type { Caller } from '../../identity/caller.ts';
import {
  baseRecord,
  entryRecord,
  type KnowledgeBases,
  type KnowledgeFiles,
  type Retrieval,
  searchResult,
} from '../../knowledge/index.ts';
import { holds, need } from '../../plugins/policy/data-grants.ts';
import { type Invocation, MAX_ROWS, type Operations, withinLimit } from './invocation.ts';

function readerOf(invocation: Invocation): Caller {
  need(invocation, 'user_data', "the user's knowledge bases");
  return asMember(invocation.caller);
}

/** `all_users_data` lists every knowledge base, but no grant opens one that the user may not read. */
export function knowledgeOperations(
  bases: KnowledgeBases,
  entries: KnowledgeFiles,
  retrieval: Retrieval,
): Operations<'knowledge.'> {
  return {
    'knowledge.list': async ({ id, everyones }, invocation) => {
      const reader = readerOf(invocation);
      const seesAll = everyones && holds(invocation, 'all_users_data');
      const filter = { ids: id ? [id] : undefined, take: MAX_ROWS + 1 };
      const { items } = await bases.list(seesAll ? { ...reader, role: 'admin' } : reader, filter);
      return withinLimit(items).map((base) => baseRecord(base, reader));
    },

    'knowledge.files': async ({ id }, invocation) => {
      const { items } = await entries.list(readerOf(invocation), {
        knowledgeId: id,
        take: MAX_ROWS + 1,
      });
      return withinLimit(items).map(entryRecord);
    },

    'knowledge.search': async ({ knowledge_ids: knowledgeIds, query, count }, invocation) => {
      const { actor, signal, capability } = invocation;
      const scope = await retrieval.scopeOf(
        readerOf(invocation),
        knowledgeIds ? { knowledgeIds } : undefined,
      );
      const occasion = { actor, signal, turnId: capability.scope.turnId };
      return { ...searchResult(await retrieval.search(scope, query, count, occasion)) };
    },

    'knowledge.create': async (form, invocation) => {
      const caller = readerOf(invocation);
      return baseRecord(await bases.create(invocation, form), caller);
    },

    'knowledge.addFile': async ({ id, file_id: fileId }, invocation) => {
      await entries.add({ caller: readerOf(invocation), actor: invocation.actor }, id, [fileId]);
      return true;
    },
  };
}
