import type { Memory } from '@penstock/db';
import { ranked } from '@penstock/knowledge';
import { epochSeconds, type JsonObject } from '@penstock/protocol';
import { z } from 'zod';

import { memoryType } from './memory-forms.ts';

export const memoryView = z.object({
  id: z.string(),
  user_id: z.string(),
  type: memoryType,
  path: z.string().nullable(),
  content: z.string(),
  meta: z.null(),
  created_at: z.int(),
  updated_at: z.int(),
});
export type MemoryView = z.infer<typeof memoryView>;

/** A memory in Open WebUI's shape. */
export function memoryRecord({
  id,
  userId,
  type,
  path,
  content,
  createdAt,
  updatedAt,
}: Memory): MemoryView {
  return {
    id,
    user_id: userId,
    type,
    path,
    content,
    meta: null,
    created_at: epochSeconds(createdAt),
    updated_at: epochSeconds(updatedAt),
  };
}

/** The best matches as Open WebUI's vector search gives them: a list for its one query. */
export function queryResult(memories: Memory[], query: string, count: number): JsonObject {
  const best = ranked(memories, query, ({ content }) => content).slice(0, count);
  return {
    ids: [best.map(({ item }) => item.id)],
    documents: [best.map(({ item }) => item.content)],
    metadatas: [best.map(({ item }) => ({ ...memoryRecord(item), content: undefined }))],
    distances: [best.map(({ score }) => score)],
  };
}
