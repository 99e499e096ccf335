import { createHash } from 'node:crypto';
import { writeFile } from 'node:fs/promises';
import path from 'node:path';

import {
  type BuildStep,
  ConfinedInstaller,
  EnvironmentCache,
  type FetchLock,
  type Fill,
  type HostCommand,
  type Toolchain,
} from '@penstock/installer';
import { formatLock, hashOfLock, parseLock, parseRequirement } from '@penstock/requirements';
import type { Sandbox } from '@penstock/sandbox';
import type { Settings } from '@penstock/settings';

import { createVenv, prepareUv } from '../environment.ts';
import { hostIn } from '../prepare-host.ts';
import { type BaseEnvironment, beyond, prepareBase } from './base-environment.ts';
import { uvInstaller } from './confined-uv.ts';
import { resolve } from './resolution.ts';

const INSTALL_OPTIONS = ['--require-hashes', '--no-deps', '--compile-bytecode'];

/**
 * One environment for each lock. It holds only what the base environment lacks, and finds the rest
 * there. Once in place it is never written again, so plugins with the same lock can share it.
 */
export class PythonEnvironments implements Toolchain {
  private constructor(
    readonly base: BaseEnvironment,
    readonly cache: EnvironmentCache,
    private readonly uv: ConfinedInstaller,
    private readonly uvProgram: string,
  ) {}

  /** Builds the base environment unless it is already in the cache. */
  static async prepare(settings: Settings, sandbox: Sandbox): Promise<PythonEnvironments> {
    const base = await prepareBase(settings);
    const key = createHash('sha256').update(base.folder).update(base.python).digest('hex');
    const root = path.join(settings.PENSTOCK_CACHE_DIR, `python-plugins-${key.slice(0, 16)}`);
    const cache = new EnvironmentCache(root);
    await cache.tidy();
    const program = await prepareUv(settings);
    const installer = uvInstaller(program, base.python);
    const uv = new ConfinedInstaller({ installer, settings, sandbox, cache });
    return new PythonEnvironments(base, cache, uv, program);
  }

  async build(requirements: string[], step: BuildStep): Promise<string | null> {
    const lock = await resolve(this.uv, this.base, requirements.map(parseRequirement), step);
    if (lock)
      await this.cache.provide(hashOfLock(lock), async () => lock, this.install, step.report);
    return lock;
  }

  async hostFor(hash: string | null, fetchLock: FetchLock): Promise<HostCommand> {
    if (hash === null) return hostIn(this.base.folder);
    return hostIn(await this.cache.provide(hash, fetchLock, this.install), this.base.folder);
  }

  async close(): Promise<void> {
    this.uv.close();
    await this.cache.close();
  }

  /** Nothing is kept from resolving, so the environment depends on its lock alone. */
  private readonly install: Fill = async (draft, lock, report) => {
    const { base, uv } = this;
    const target = path.join(draft, base.sitePackages);
    await createVenv(this.uvProgram, base.python, draft);
    await writeFile(path.join(target, 'base.pth'), path.join(base.folder, base.sitePackages));
    await uv.run({
      failure: 'The requirements cannot be installed.',
      args: ['pip', 'install', '-r', 'lock.txt', '--target', target, ...INSTALL_OPTIONS],
      files: { 'lock.txt': formatLock(beyond(base, parseLock(lock))) },
      writable: [target],
      report,
    });
  };
}
