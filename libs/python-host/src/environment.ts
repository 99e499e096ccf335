import { createHash } from 'node:crypto';
import { existsSync } from 'node:fs';
import { mkdir, readFile, rm, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import path from 'node:path';

import { IndexGateway, type IndexSettings, readIndexSettings } from '@penstock/package-index';
import { shippedRequirements } from '@penstock/requirements';
import { StartupError, type Settings } from '@penstock/settings';
import { execa, execaSync } from 'execa';
import lockfile from 'proper-lockfile';

import { findPython } from './find-python.ts';

export type PythonSettings = Pick<
  Settings,
  'PENSTOCK_CACHE_DIR' | 'PENSTOCK_PREPARED_DIR' | 'PENSTOCK_PYTHON'
>;

/** Waits up to half an hour for another process's build, and takes over from a dead one. */
const BUILD_LOCK = {
  realpath: false,
  stale: 30_000,
  retries: { retries: 7200, factor: 1, minTimeout: 250 },
};

/** Installers get no settings of the operator's, which the gateway applies for them. */
export const INSTALLER_VARIABLES = {
  PIP_CONFIG_FILE: '/dev/null',
  PIP_DISABLE_PIP_VERSION_CHECK: 'true',
  PIP_NO_CACHE_DIR: 'true',
  PIP_TIMEOUT: '600',
  UV_HTTP_TIMEOUT: '600',
  UV_NO_CONFIG: 'true',
  UV_PYTHON_DOWNLOADS: 'never',
};

/** A virtual environment in the cache, holding exactly what one lock in requirements/ lists. */
export class Environment {
  private constructor(
    readonly folder: string,
    readonly lock: string,
  ) {}

  static async locate(settings: PythonSettings, name: string): Promise<Environment> {
    const lock = shippedRequirements(`${name}.txt`);
    const hash = createHash('sha256').update(await readFile(lock));
    const key = hash.update(settings.PENSTOCK_PYTHON).digest('hex').slice(0, 16);
    const parent = settings.PENSTOCK_PREPARED_DIR ?? settings.PENSTOCK_CACHE_DIR;
    return new Environment(path.join(parent, `python-${name}-${key}`), lock);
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
  name: 'base' | 'checks' | 'interpreter',
): Promise<Environment> {
  const environment = await Environment.locate(settings, name);
  await environment.buildOnce(async () => {
    const uv = await prepareUv(settings);
    await createVenv(uv, await findPython(settings.PENSTOCK_PYTHON), environment.folder);
    const target = ['--python', environment.program('python'), '--compile-bytecode'];
    await install(uv, ['pip', 'sync', ...target, environment.lock]);
  });
  return environment;
}

/** Gives the program's path. */
export async function prepareUv(settings: PythonSettings): Promise<string> {
  const environment = await Environment.locate(settings, 'uv');
  await environment.buildOnce(async () => {
    await run(await findPython(settings.PENSTOCK_PYTHON), ['-m', 'venv', environment.folder]);
    await install(environment.program('pip'), ['install', '-r', environment.lock]);
  });
  return environment.program('uv');
}

export function createVenv(uv: string, python: string, folder: string): Promise<void> {
  return run(uv, ['venv', '--no-project', '--python', python, folder]);
}

/** Penstock's own locks are trusted, so this is not confined. */
async function install(installer: string, args: string[]): Promise<void> {
  const problems = new Set<string>();
  const gateway = await IndexGateway.open(indexSettingsFor(installer), (one) => problems.add(one));
  try {
    await run(installer, [...args, '--require-hashes', ...gateway.options]);
  } catch (error) {
    throw new StartupError([gateway.explain((error as Error).message), ...problems].join('\n'));
  } finally {
    await gateway.close();
  }
}

async function run(program: string, args: string[]): Promise<void> {
  const env = {
    PATH: process.env['PATH'],
    TMPDIR: tmpdir(),
    UV_NO_CACHE: 'true',
    ...INSTALLER_VARIABLES,
  };
  const result = await execa(program, args, {
    env,
    extendEnv: false,
    reject: false,
    stdin: 'ignore',
  });
  if (!result.failed) return;
  throw new StartupError(`Cannot build the Python environment. ${result.stderr || result.message}`);
}

/** Where the operator names no index, it is the default of the pip that lies beside the installer. */
export function indexSettingsFor(installer: string): IndexSettings {
  return readIndexSettings(process.env, () => {
    const pip = path.join(path.dirname(installer), 'pip');
    const { stdout } = execaSync(pip, ['install', '--help'], {
      env: { COLUMNS: '1000', NO_COLOR: '1' },
    });
    const index = /--index-url <.*?\(default\s+(\S+?)\)/s.exec(stdout)?.[1];
    if (!index) throw new StartupError('pip names no default index. Set PIP_INDEX_URL.');
    return index;
  });
}
