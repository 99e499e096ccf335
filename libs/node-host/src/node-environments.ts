import { mkdir, readFile, writeFile } from 'node:fs/promises';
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
import {
  checkInstalled,
  dependenciesOf,
  formatNpmLock,
  hashOfLock,
  parseNpmLock,
} from '@penstock/requirements';
import type { Sandbox } from '@penstock/sandbox';
import type { Settings } from '@penstock/settings';

import { nodeHost } from './host-command.ts';
import { npmInstaller } from './npm-installer.ts';

/** One `node_modules` for each lock. Once in place it is never written again. */
export class NodeEnvironments implements Toolchain {
  private constructor(
    private readonly cache: EnvironmentCache,
    private readonly npm: ConfinedInstaller,
  ) {}

  static async prepare(settings: Settings, sandbox: Sandbox): Promise<NodeEnvironments> {
    // A lock covers every platform, and npm installs this one's share of it.
    const name = `node-plugins-${process.platform}-${process.arch}`;
    const cache = new EnvironmentCache(path.join(settings.PENSTOCK_CACHE_DIR, name));
    await cache.tidy();
    const npm = new ConfinedInstaller({ installer: npmInstaller(), settings, sandbox, cache });
    return new NodeEnvironments(cache, npm);
  }

  async build(requirements: string[], step: BuildStep): Promise<string> {
    step.report(`Resolving ${requirements.join(', ')}`);
    const resolved = await this.npm.run({
      ...step,
      failure: 'The requirements cannot be resolved.',
      args: ['install', '--package-lock-only', '--prefix=.'],
      files: { 'package.json': JSON.stringify({ dependencies: dependenciesOf(requirements) }) },
      resultFile: 'package-lock.json',
    });
    const lock = formatNpmLock(parseNpmLock(resolved));
    await this.cache.provide(hashOfLock(lock), async () => lock, this.install, step.report);
    return lock;
  }

  async hostFor(hash: string | null, fetchLock: FetchLock, memoryMb: number): Promise<HostCommand> {
    if (hash === null) return nodeHost(memoryMb);
    return nodeHost(memoryMb, await this.cache.provide(hash, fetchLock, this.install));
  }

  async close(): Promise<void> {
    this.npm.close();
    await this.cache.close();
  }

  private readonly install: Fill = async (draft, lock, report) => {
    const locked = parseNpmLock(lock);
    const { dependencies } = locked.packages[''] ?? {};
    await mkdir(path.join(draft, 'node_modules'));
    await writeFile(path.join(draft, 'package.json'), JSON.stringify({ dependencies }));
    await writeFile(path.join(draft, 'package-lock.json'), lock);
    await this.npm.run({
      failure: 'The requirements cannot be installed.',
      args: ['ci', `--prefix=${draft}`],
      files: {},
      writable: [draft],
      report,
    });
    const record = path.join(draft, 'node_modules', '.package-lock.json');
    checkInstalled(await readFile(record, 'utf8'), locked);
  };
}
