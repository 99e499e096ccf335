import { existsSync } from 'node:fs';
import { mkdir, mkdtemp, rename, rm } from 'node:fs/promises';
import path from 'node:path';

import { PGlite } from '@electric-sql/pglite';
import { preparePythonHost } from '@penstock/python-host';
import { readSettings, shippedPath } from '@penstock/settings';
import { execaNode } from 'execa';
import type { TestProject } from 'vitest/node';

/** Does once what every test file would otherwise wait for. */
export default async function setUp(project: TestProject): Promise<() => Promise<void>> {
  // A build of its own, so that an edit or a second run does not change the code under test.
  const folder = await newFolder(shippedPath('dist', 'test-'));
  const removeBuild = (): Promise<void> => rm(folder, { recursive: true, force: true });
  const { PENSTOCK_CACHE_DIR, PENSTOCK_PYTHON } = process.env;
  try {
    const [template] = await Promise.all([
      project.name === 'embedded' ? emptyDatabase() : undefined,
      execaNode(shippedPath('tools', 'build.mjs'), ['--out', folder]),
      preparePythonHost(readSettings({ PENSTOCK_CACHE_DIR, PENSTOCK_PYTHON })),
    ]);
    project.provide('build', { entry: path.join(folder, 'main.js'), template });
  } catch (error) {
    await removeBuild();
    throw error;
  }
  return removeBuild;
}

/** Creating a database takes seconds. This one has no tables, and lasts until the next `npm ci`. */
async function emptyDatabase(): Promise<string> {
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

async function newFolder(prefix: string): Promise<string> {
  await mkdir(path.dirname(prefix), { recursive: true });
  return mkdtemp(prefix);
}
