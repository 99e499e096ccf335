import { existsSync } from 'node:fs';
import { mkdir, mkdtemp, rename, rm } from 'node:fs/promises';
import path from 'node:path';

import { PGlite } from '@electric-sql/pglite';
import { shippedPath } from '@penstock/settings';

/** Creating a database takes seconds. This one has no tables, and lasts until the next `npm ci`. */
export async function emptyDatabase(): Promise<string> {
  const template = shippedPath('node_modules', '.cache', 'penstock-empty-database');
  if (existsSync(template)) return template;
  const draft = await newFolder(template);
  await (await PGlite.create(path.join(draft, 'database'))).close();
  await rename(draft, template).catch(async (error: unknown) => {
    await rm(draft, { recursive: true });
    if (!existsSync(template)) throw error;
  });
  return template;
}

export async function newFolder(prefix: string): Promise<string> {
  await mkdir(path.dirname(prefix), { recursive: true });
  return mkdtemp(prefix);
}
