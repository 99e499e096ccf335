import { createHash } from 'node:crypto';
import { existsSync } from 'node:fs';
import { mkdir, readFile, rm, writeFile } from 'node:fs/promises';
import path from 'node:path';

import { shippedPath, StartupError, type Settings } from '@penstock/settings';
import { execa } from 'execa';
import lockfile from 'proper-lockfile';

import { findInterpreter } from './interpreter.ts';

export type PythonSettings = Pick<Settings, 'PENSTOCK_CACHE_DIR' | 'PENSTOCK_PYTHON'>;

/** Waits up to half an hour for another process's build, and takes over from a dead one. */
const BUILD_LOCK = {
  realpath: false,
  stale: 30_000,
  retries: { retries: 7200, factor: 1, minTimeout: 250 },
};

/** A virtual environment in the cache, holding exactly what one lock in requirements/ lists. */
class Environment {
  private constructor(
    readonly folder: string,
    readonly lock: string,
  ) {}

  static async locate(settings: PythonSettings, name: string): Promise<Environment> {
    const lock = shippedPath('libs', 'python-host', 'requirements', `${name}.txt`);
    const hash = createHash('sha256').update(await readFile(lock));
    const key = hash.update(settings.PENSTOCK_PYTHON).digest('hex').slice(0, 16);
    return new Environment(path.join(settings.PENSTOCK_CACHE_DIR, `python-${name}-${key}`), lock);
  }

  program(name: string): string {
    return path.join(this.folder, 'bin', name);
  }

  async buildOnce(build: () => Promise<void>): Promise<void> {
    if (this.isBuilt()) return;
    await mkdir(path.dirname(this.folder), { recursive: true });
    const release = await lockfile.lock(this.folder, BUILD_LOCK);
    try {
      if (this.isBuilt()) return;
      await rm(this.folder, { recursive: true, force: true });
      await build();
      await writeFile(this.program('.complete'), '');
    } finally {
      await release();
    }
  }

  /** `python` is a link, which dangles once its interpreter has been uninstalled. */
  private isBuilt(): boolean {
    return existsSync(this.program('.complete')) && existsSync(this.program('python'));
  }
}

export async function prepareEnvironment(
  settings: PythonSettings,
  name: 'base' | 'checks',
): Promise<Environment> {
  const environment = await Environment.locate(settings, name);
  await environment.buildOnce(async () => {
    const python = await findInterpreter(settings.PENSTOCK_PYTHON);
    const uv = await prepareUv(settings, python);
    const cache = ['--cache-dir', path.join(settings.PENSTOCK_CACHE_DIR, 'uv')];
    await run(uv, ['venv', ...cache, '--no-project', '--python', python, environment.folder]);
    const target = ['--python', environment.program('python'), '--compile-bytecode'];
    await run(uv, ['pip', 'sync', ...cache, ...target, '--require-hashes', environment.lock]);
  });
  return environment;
}

async function prepareUv(settings: PythonSettings, python: string): Promise<string> {
  const environment = await Environment.locate(settings, 'uv');
  await environment.buildOnce(async () => {
    await run(python, ['-m', 'venv', environment.folder]);
    await run(environment.program('pip'), ['install', '--require-hashes', '-r', environment.lock]);
  });
  return environment.program('uv');
}

async function run(program: string, args: string[]): Promise<void> {
  const { failed, message } = await execa(program, args, { reject: false, stdin: 'ignore' });
  if (failed) throw new StartupError(`Cannot build the Python environment. ${message}`);
}
