import { existsSync } from 'node:fs';
import { mkdir, mkdtemp, readdir, rename, rm, stat, utimes } from 'node:fs/promises';
import path from 'node:path';

import { log } from '@penstock/logging';
import { Fault } from '@penstock/protocol';
import { hashOfLock } from '@penstock/requirements';

import type { BuildStep, FetchLock } from './toolchain.ts';

const DAY_MS = 24 * 3600 * 1000;
const DRAFT = 'draft-';
const DAYS_KEPT = { environment: 30, draft: 2 };

type Report = BuildStep['report'];

/** Installs a lock into an empty folder. */
export type Fill = (draft: string, lock: string, report: Report) => Promise<void>;

/** A folder of environments by their locks' hashes. Several workers may share it. */
export class EnvironmentCache {
  private readonly inUse = new Set<string>();
  private readonly installing = new Map<string, Promise<void>>();
  private readonly timer = setInterval(() => void this.tidy(), DAY_MS).unref();

  constructor(private readonly root: string) {}

  folderOf(hash: string): string {
    return path.join(this.root, hash);
  }

  /** Gives a lock's folder. Others may be waiting for it too, so no one caller can cancel this. */
  async provide(
    hash: string,
    fetchLock: FetchLock,
    fill: Fill,
    report: Report = (text) => log.info({ lock: hash, text }, 'Installing packages'),
  ): Promise<string> {
    if (await this.claim(hash)) return this.folderOf(hash);
    const lock = await fetchLock(hash);
    if (hashOfLock(lock) !== hash) {
      throw new Fault('internal', 'The lock that arrived does not match its hash.');
    }
    const install = async (): Promise<void> => {
      if (!(await this.claim(hash))) await this.add(hash, (draft) => fill(draft, lock, report));
    };
    if (!this.installing.has(hash)) {
      this.installing.set(
        hash,
        install().finally(() => this.installing.delete(hash)),
      );
    }
    await this.installing.get(hash);
    return this.folderOf(hash);
  }

  /** Whether it is there. If so, it stays for as long as this process lives. */
  async claim(hash: string): Promise<boolean> {
    if (!existsSync(this.folderOf(hash))) return false;
    this.inUse.add(hash);
    await this.touch(hash);
    return true;
  }

  /** The environment appears whole or not at all. */
  add(hash: string, fill: (draft: string) => Promise<void>): Promise<void> {
    return this.withDraft(async (draft) => {
      await fill(draft);
      await rename(draft, this.folderOf(hash)).catch((error: unknown) => {
        const anotherWorkerWasFirst = existsSync(this.folderOf(hash));
        if (!anotherWorkerWasFirst) throw error;
      });
      this.inUse.add(hash);
    });
  }

  async withDraft<Result>(work: (draft: string) => Promise<Result>): Promise<Result> {
    await mkdir(this.root, { recursive: true });
    const draft = await mkdtemp(path.join(this.root, DRAFT));
    try {
      return await work(draft);
    } finally {
      await rm(draft, { recursive: true, force: true }).catch(warn);
    }
  }

  /** Removes what no worker has used for a month, and what a killed worker left half-made. */
  async tidy(): Promise<void> {
    await Promise.all([...this.inUse].map((hash) => this.touch(hash)));
    for (const name of await readdir(this.root).catch(() => [])) {
      await this.removeIfStale(name).catch(warn);
    }
  }

  async close(): Promise<void> {
    clearInterval(this.timer);
    await Promise.allSettled(this.installing.values());
  }

  private async removeIfStale(name: string): Promise<void> {
    const days = (Date.now() - (await stat(this.folderOf(name))).mtimeMs) / DAY_MS;
    if (days < DAYS_KEPT[name.startsWith(DRAFT) ? 'draft' : 'environment']) return;
    // Moved aside first, so that nobody finds half an environment.
    await this.withDraft((draft) => rename(this.folderOf(name), path.join(draft, name)));
  }

  private touch(hash: string): Promise<void> {
    return utimes(this.folderOf(hash), new Date(), new Date()).catch(warn);
  }
}

function warn(error: unknown): void {
  log.warn({ reason: String(error) }, 'Could not tidy the cache of environments');
}
