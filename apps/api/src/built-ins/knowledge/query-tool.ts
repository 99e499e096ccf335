import { type Hit, passagesOf, ranked } from '@penstock/knowledge';
import { parsedJson } from '@penstock/protocol';
import { z } from 'zod';

import { hitMetadata } from '../../knowledge/index.ts';
import { markdownOf, type Note } from '../../notes/index.ts';
import { amount, type BuiltInTool, tool } from '../built-in-tool.ts';
import { QUERY_TOOL } from '../offer.ts';
import { cite, type Quotation } from './citations.ts';
import { type Library, Shelf } from './shelf.ts';

/** Small models write a list as JSON in a string, or give its one item alone. */
const ids = z.preprocess(
  (given) => (typeof given === 'string' ? [parsedJson(given) ?? (given || [])].flat() : given),
  z.array(z.string()).max(1000),
);

export function queryTool(library: Library): BuiltInTool {
  return tool(
    QUERY_TOOL,
    "Search the organisation's documents for passages that bear on a question. Use it before answering from memory, with words that the documents would use.",
    {
      query: z.string().trim().min(1).max(10_000),
      knowledge_ids: ids.optional().describe('Search only these knowledge bases'),
      count: amount(5, 50),
    },
    async ({ query, knowledge_ids: wanted, count }, call) => {
      const { scope, notes } = (await Shelf.of(library, call)).narrowedTo(wanted);
      const occasion = {
        actor: call.actor,
        turnId: call.sessions.scope.turnId,
        signal: call.signal,
      };
      const hits = await library.retrieval.search(scope, query, count, occasion);
      const found = [...fromNotes(notes, query, count), ...hits.map(quotationOf)];
      await cite(found, call);
      return found.map(({ source, text, score, metadata }) => ({
        content: text,
        source: source.name,
        [`${source.type}_id`]: source.id,
        offset: metadata?.start_index,
        distance: Number(score?.toFixed(3)),
      }));
    },
  );
}

function quotationOf(hit: Hit): Quotation {
  const source = { type: 'file', id: hit.fileId, name: hit.fileName } as const;
  return { source, text: hit.text, score: hit.score, metadata: hitMetadata(hit) };
}

/** Notes were attached one by one, so they are read from the top even where no word matches. */
function fromNotes(notes: Note[], query: string, count: number): Quotation[] {
  const passages = notes.flatMap((note) => {
    const source = { type: 'note', id: note.id, name: note.title } as const;
    return Array.from(passagesOf(markdownOf(note)), ({ text }) => ({ source, text, score: 0 }));
  });
  const scores = new Map(
    ranked(passages, query, ({ text }) => text).map(({ item, score }) => [item, score]),
  );
  return passages
    .map((passage) => ({ ...passage, score: scores.get(passage) ?? 0 }))
    .toSorted((a, b) => b.score - a.score)
    .slice(0, count);
}
