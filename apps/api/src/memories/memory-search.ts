import type { Memory } from '@penstock/db';
import { ranked } from '@penstock/knowledge';
import { epochSeconds, type JsonObject } from '@penstock/protocol';

import type { MemoryFilter, MemoryView } from './memory-forms.ts';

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

/** Without empty parts or the spaces around them. Null if nothing is left. */
export function tidyPath(path: string | null | undefined): string | null {
  return (
    (path ?? '')
      .split('/')
      .map((part) => part.trim())
      .filter(Boolean)
      .join('/') || null
  );
}

/** A path takes in those beneath it. With a query, the best come first. */
export function matching(memories: Memory[], filter: MemoryFilter): Memory[] {
  const { query, type = 'all', memory_id: id } = filter;
  const path = tidyPath(filter.path);
  const kept = memories
    .filter((memory) => type === 'all' || memory.type === type)
    .filter((memory) => !id || memory.id === id)
    .filter((memory) => !path || `${memory.path ?? ''}/`.startsWith(`${path}/`));
  if (!query?.trim()) return kept;
  return ranked(kept, query, (memory) => `${memory.path ?? ''} ${memory.content}`).map(
    ({ item }) => item,
  );
}

export function pathsOf(memories: Memory[]): { path: string; count: number }[] {
  const counts = new Map<string, number>();
  for (const { path } of memories) if (path) counts.set(path, (counts.get(path) ?? 0) + 1);
  return Array.from(counts, ([path, count]) => ({ path, count }));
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
