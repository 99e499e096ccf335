import type { Result } from '@penstock/api/imports';

import type { Row } from './open-webui/rows.ts';

/** A filter that ran in Open WebUI, and does not run here as it did there. */
export interface LostFilter {
  id: string;
  isGlobal: boolean;
}

/**
 * `present` are the server's functions. One that moved in full and was then switched off or deleted
 * is not lost, and nor is one that an administrator has put to work in its place.
 */
export function lostFilters(rows: Row[], results: Result[], present: Row[]): LostFilter[] {
  const unmoved = results.filter(({ outcome, unfinished }) => outcome === 'failed' || unfinished);
  return rows.flatMap((row) => {
    const [id, isGlobal] = [String(row['id']).toLowerCase(), Boolean(row['is_global'])];
    if (row['type'] !== 'filter' || !row['is_active']) return [];
    if (!unmoved.some((result) => result.id.toLowerCase() === id)) return [];
    const here = present.find((one) => one['id'] === id && one['type'] === 'filter');
    return here?.['is_active'] && (here['is_global'] || !isGlobal) ? [] : [{ id, isGlobal }];
  });
}
