import { createHash } from 'node:crypto';
import { writeFile } from 'node:fs/promises';
import path from 'node:path';

import { log } from '@penstock/logging';
import { Fault } from '@penstock/protocol';
import { formatLock, hashOfLock, parseLock, parseRequirement } from '@penstock/requirements';
import type { Sandbox } from '@penstock/sandbox';
import type { Settings } from '@penstock/settings';

import { DocumentReader } from '../document-reader.ts';
import { createVenv, prepareUv } from '../environment.ts';
import { type HostCommand, hostIn } from '../prepare-host.ts';
import { type BaseEnvironment, beyond, prepareBase } from './base-environment.ts';
import { type BuildStep, ConfinedUv } from './confined-uv.ts';
import { EnvironmentCache } from './environment-cache.ts';
import { resolve } from './resolution.ts';

const INSTALL_OPTIONS = ['--require-hashes', '--no-deps', '--compile-bytecode'];

type Report = BuildStep['report'];

/**
 * One environment for each lock. It holds only what the base environment lacks, and finds the rest
 * there. Once in place it is never written again, so plugins with the same lock can share it.
 */
export class PluginEnvironments {
  private readonly installing = new Map<string, Promise<void>>();

  private constructor(
    private readonly base: BaseEnvironment,
    private readonly cache: EnvironmentCache,
    private readonly uv: ConfinedUv,
    /** Runs in the base environment. */
    readonly documents: DocumentReader,
  ) {}

  /** Builds the base environment unless it is already in the cache. */
  static async prepare(settings: Settings, sandbox: Sandbox): Promise<PluginEnvironments> {
    const base = await prepareBase(settings);
    const key = createHash('sha256').update(base.folder).update(base.python).digest('hex');
    const root = path.join(settings.PENSTOCK_CACHE_DIR, `python-plugins-${key.slice(0, 16)}`);
    const cache = new EnvironmentCache(root);
    await cache.tidy();
    const program = await prepareUv(settings);
    const uv = new ConfinedUv({ program, python: base.python, settings, sandbox, cache });
    const documents = new DocumentReader({ environment: base.folder, settings, sandbox, cache });
    return new PluginEnvironments(base, cache, uv, documents);
  }

  /** Resolves requirements into a lock, and proves that it installs. Null: the base set will do. */
  async build(requirements: string[], step: BuildStep): Promise<string | null> {
    const lock = await resolve(this.uv, this.base, requirements.map(parseRequirement), step);
    if (lock) await this.installOnce(hashOfLock(lock), lock, step.report);
    return lock;
  }

  /** How to start a plugin with this lock, whose text is fetched only if it must be installed. */
  async hostFor(
    hash: string | null,
    fetchLock: (hash: string) => Promise<string>,
  ): Promise<HostCommand> {
    if (hash === null) return hostIn(this.base.folder);
    if (!(await this.cache.claim(hash))) {
      const report: Report = (text) => log.info({ lock: hash, text }, 'Installing packages');
      await this.installOnce(hash, await fetchLock(hash), report);
    }
    return hostIn(this.cache.folderOf(hash), this.base.folder);
  }

  async close(): Promise<void> {
    this.cache.close();
    this.uv.close();
    await Promise.allSettled(this.installing.values());
  }

  /** Others may be waiting for the same environment, so no one caller can cancel this. */
  private async installOnce(hash: string, lock: string, report: Report): Promise<void> {
    if (hashOfLock(lock) !== hash) {
      throw new Fault('internal', 'The lock that arrived does not match its hash.');
    }
    if (!this.installing.has(hash)) {
      const installation = this.install(hash, lock, report);
      this.installing.set(
        hash,
        installation.finally(() => this.installing.delete(hash)),
      );
    }
    await this.installing.get(hash);
  }

  /** Nothing is kept from resolving, so the environment depends on its lock alone. */
  private async install(hash: string, lock: string, report: Report): Promise<void> {
    const { base, cache, uv } = this;
    if (await cache.claim(hash)) return;
    await cache.add(hash, async (draft) => {
      const target = path.join(draft, base.sitePackages);
      await createVenv(uv.program, base.python, draft);
      await writeFile(path.join(target, 'base.pth'), path.join(base.folder, base.sitePackages));
      await uv.run({
        failure: 'The requirements cannot be installed.',
        args: ['pip', 'install', '-r', 'lock.txt', '--target', target, ...INSTALL_OPTIONS],
        files: { 'lock.txt': formatLock(beyond(base, parseLock(lock))) },
        writable: [target],
        report,
      });
    });
  }
}
