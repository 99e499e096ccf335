// Packages that are too large to be dependencies. They stay in the cache for later runs.
import { mkdir } from 'node:fs/promises';
import path from 'node:path';

import { prepareUv } from '@penstock/python-host';
import { readSettings } from '@penstock/settings';
import { execa } from 'execa';

const settings = readSettings(process.env);
const CACHE = path.join(settings.PENSTOCK_CACHE_DIR, 'bench');

/** Installs npm packages, and gives their `node_modules`. */
export async function fetched(...packages: string[]): Promise<string> {
  const folder = path.join(CACHE, 'npm');
  await mkdir(folder, { recursive: true });
  const options = [`--prefix=${folder}`, '--ignore-scripts', '--no-audit', '--prefer-offline'];
  await execa('npm', ['install', ...options, ...packages]);
  return path.join(folder, 'node_modules');
}

/** Installs a Python package in an environment of its own, and gives the program of that name. */
export async function fetchedProgram(
  name: string,
  installArguments: string[],
): Promise<{ program: string; version: string }> {
  const [uv, folder] = [await prepareUv(settings), path.join(CACHE, name)];
  const python = `--python=${settings.PENSTOCK_PYTHON}`;
  await execa(uv, ['venv', '--no-project', '--allow-existing', python, folder]);
  await execa(uv, [
    'pip',
    'install',
    `--python=${folder}`,
    '--compile-bytecode',
    ...installArguments,
  ]);
  const { stdout } = await execa(uv, ['pip', 'show', `--python=${folder}`, name]);
  return { program: path.join(folder, 'bin', name), version: /^Version: (.+)/m.exec(stdout)![1]! };
}
