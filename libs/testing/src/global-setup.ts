import { rm } from 'node:fs/promises';
import path from 'node:path';

import { preparePythonHost } from '@penstock/python-host';
import { readSettings, shippedPath } from '@penstock/settings';
import { execaNode } from 'execa';
import type { TestProject } from 'vitest/node';

import { emptyDatabase, newFolder } from './empty-database.ts';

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
