import { readdir, rm } from 'node:fs/promises';
import path from 'node:path';

import { PackageIndex, type Penstock, scratchCache, usePenstock } from '@penstock/testing';
import { afterAll } from 'vitest';

export interface WithIndex {
  penstock: Penstock;
  index: PackageIndex;
  cache: string;
}

/** A Penstock with a package index of its own, and a cache that has only what was built before. */
export async function usePenstockWithIndex(
  settings: Record<string, string> = {},
): Promise<WithIndex> {
  const index = await PackageIndex.start();
  const cache = await scratchCache();
  afterAll(async () => {
    index.close();
    await rm(cache, { recursive: true });
  });
  const penstock = usePenstock({
    settings: { ...index.settings, PENSTOCK_CACHE_DIR: cache, ...settings },
  });
  return { penstock, index, cache };
}

/** A pipe that answers with a Python expression, over the modules that it names. */
export function pipeWith(requirements: string, modules: string, answer: string): string {
  return `"""
requirements: ${requirements}
"""
import ${modules}

class Pipe:
    def pipe(self, body):
        return str(${answer})
`;
}

/** The folders of the plugins' environments. */
export async function environmentsIn(cache: string): Promise<string[]> {
  const root = (await readdir(cache)).find((name) => name.startsWith('python-plugins-'));
  if (!root) return [];
  return (await readdir(path.join(cache, root))).map((name) => path.join(cache, root, name));
}
