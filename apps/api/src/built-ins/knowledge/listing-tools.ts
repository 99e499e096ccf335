import { ranked } from '@penstock/knowledge';
import { epochSeconds, type JsonObject } from '@penstock/protocol';
import { z } from 'zod';

import type { Window } from '../../http/pages.ts';
import type { Base } from '../../knowledge/index.ts';
import { amount, type BuiltInTool, type Call, offset, tool } from '../built-in-tool.ts';
import { type Library, Shelf } from './shelf.ts';

const query = z.string().max(1000);
const skip = offset.default(0);
const knowledgeId = z
  .string()
  .optional()
  .transform((id) => (id ? [id] : []));

function shown({ id, name, description, fileCount, updatedAt }: Base): JsonObject {
  return { id, name, description, file_count: fileCount, updated_at: epochSeconds(updatedAt) };
}

export function listingTools(library: Library): BuiltInTool[] {
  const basesOn = async (
    { reader, scope }: Shelf,
    filter: Window & { query?: string } = {},
  ): Promise<Base[]> =>
    (await library.bases.list(reader, { ...filter, ids: scope.knowledgeIds })).items;

  const filesOn = async (
    { reader, scope }: Pick<Shelf, 'reader' | 'scope'>,
    filter: Window & { query?: string },
  ): Promise<JsonObject[]> =>
    (await library.entries.list(reader, { ...filter, scope })).items.map(({ file, knowledge }) => ({
      id: file.id,
      filename: file.name,
      knowledge_id: knowledge.id,
      knowledge_name: knowledge.name,
      updated_at: epochSeconds(file.updatedAt),
    }));

  const listBases = async (
    given: { query?: string; count: number; skip: number },
    call: Call,
  ): Promise<JsonObject[]> => {
    const filter = { query: given.query, take: given.count, skip: given.skip };
    return (await basesOn(await Shelf.of(library, call), filter)).map(shown);
  };

  return [
    tool(
      'list_knowledge_bases',
      'List the knowledge bases that the user may read.',
      { count: amount(10, 200), skip },
      listBases,
    ),
    tool(
      'search_knowledge_bases',
      'Find knowledge bases whose name or description contains some exact text.',
      { query, count: amount(5, 200), skip },
      listBases,
    ),
    tool(
      'query_knowledge_bases',
      'Rank knowledge bases by how well their name and description fit a topic.',
      { query, count: amount(5, 200) },
      async (given, call) => {
        const bases = await basesOn(await Shelf.of(library, call));
        return ranked(bases, given.query, ({ name, description }) => `${name} ${description}`)
          .slice(0, given.count)
          .map(({ item, score }) => ({ ...shown(item), similarity: Number(score.toFixed(3)) }));
      },
    ),
    tool(
      'list_knowledge',
      'List the attached knowledge bases, files and notes. Given a `knowledge_id`, list the files in it.',
      { knowledge_id: knowledgeId, count: amount(50, 200), skip },
      async (given, call) => {
        const shelf = (await Shelf.of(library, call)).narrowedTo(given.knowledge_id);
        const scope = { knowledgeIds: given.knowledge_id, files: shelf.scope.files };
        return {
          knowledge_bases: (await basesOn(shelf)).map(shown),
          files: await filesOn(
            { reader: shelf.reader, scope },
            { take: given.count, skip: given.skip },
          ),
          notes: shelf.notes.map(({ id, title }) => ({ id, title })),
        };
      },
    ),
    tool(
      'search_knowledge_files',
      'Find documents by a part of their file name.',
      { query, knowledge_id: knowledgeId, count: amount(5, 200), skip },
      async (given, call) => {
        const shelf = (await Shelf.of(library, call)).narrowedTo(given.knowledge_id);
        return filesOn(shelf, { query: given.query, take: given.count, skip: given.skip });
      },
    ),
  ];
}
