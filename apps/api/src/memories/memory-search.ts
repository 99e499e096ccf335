import type { Memory } from '@penstock/db';
import { ranked } from '@penstock/knowledge';

import type { MemoryFilter } from './memory-forms.ts';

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
