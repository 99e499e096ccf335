import type { Stats } from 'node:fs';
import { lstat, readdir, stat } from 'node:fs/promises';

import type { ProcessState } from './processes.ts';

const BLOCK = 512;
/** So that a quota bounds the number of files too. */
const SMALLEST_FILE = 4096;
const SEPARATOR = Buffer.from('/');

const weight = ({ blocks }: Stats): number => Math.max(blocks * BLOCK, SMALLEST_FILE);

/** Infinite once past `enough`, and where something is hidden by its mode or its depth. */
export async function folderBytes(folders: string[], enough: number): Promise<number> {
  // Names stay bytes: one that is not UTF-8 would be lost as text.
  const pending: Buffer[] = folders.map((folder) => Buffer.from(folder));
  const seen = new Set<string>();
  let total = 0;
  for (let file = pending.pop(); file; file = pending.pop()) {
    try {
      const stats = await lstat(file);
      const identity = `${stats.dev}:${stats.ino}`;
      total += seen.has(identity) ? SMALLEST_FILE : weight(stats);
      seen.add(identity);
      if (total > enough) return Infinity;
      if (!stats.isDirectory()) continue;
      for (const name of await readdir(file, 'buffer')) {
        pending.push(Buffer.concat([file, SEPARATOR, name]));
      }
    } catch (error) {
      const { code } = error as NodeJS.ErrnoException;
      if (code !== 'ENOENT' && code !== 'ENOTDIR') return Infinity;
    }
  }
  return total;
}

/** Files that are open but in no folder, as Python's `TemporaryFile` makes them. */
export async function unnamedBytes(members: ProcessState[]): Promise<number> {
  const files = new Map<number, number>();
  for (const { folder } of members) {
    for (const descriptor of await readdir(`${folder}/fd`).catch(() => [])) {
      const stats = await stat(`${folder}/fd/${descriptor}`).catch(() => undefined);
      if (stats?.isFile() && stats.nlink === 0) files.set(stats.ino, weight(stats));
    }
  }
  return [...files.values()].reduce((total, size) => total + size, 0);
}
