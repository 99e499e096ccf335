import { mkdir } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import path from 'node:path';

import { execa } from 'execa';

/** Installs packages that are too large to be dependencies, and gives their `node_modules`. */
export async function fetched(...packages: string[]): Promise<string> {
  const folder = path.join(tmpdir(), 'penstock-bench-packages');
  await mkdir(folder, { recursive: true });
  await execa('npm', [
    'install',
    `--prefix=${folder}`,
    '--ignore-scripts',
    '--no-audit',
    ...packages,
  ]);
  return path.join(folder, 'node_modules');
}
