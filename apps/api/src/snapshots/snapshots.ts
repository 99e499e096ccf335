import { Injectable } from '@nestjs/common';
import { Database, type Statement } from '@penstock/db';
import { LRUCache } from 'lru-cache';

const EPOCH: Statement = { name: 'current-epoch', text: 'SELECT value FROM epoch' };
const MAX_ENTRIES = 20_000;
/** For the one thing that changes without raising the epoch: a provider's list of models. */
const MAX_AGE_MS = 60_000;

/**
 * What has been read from the database since it was seen at one epoch. Any of it may be outdated:
 * only a commit that finds the same epoch shows that it is not.
 */
export class Snapshot {
  private readonly entries = new LRUCache<string, Promise<unknown>>({
    maxSize: MAX_ENTRIES,
    sizeCalculation: () => 1,
    ttl: MAX_AGE_MS,
    ttlResolution: 0,
  });

  constructor(readonly epoch: number) {}

  /** A failure is not remembered. */
  read<Value>(key: string, load: () => Promise<Value>): Promise<Value> {
    const known = this.entries.get(key) as Promise<Value> | undefined;
    if (known) return known;
    const loading = load();
    this.entries.set(key, loading);
    loading.catch(() => this.entries.delete(key));
    return loading;
  }
}

/** Lets a warm turn read no database row. */
@Injectable()
export class Snapshots {
  current = new Snapshot(-1);

  constructor(private readonly database: Database) {}

  /** For work that has no commit to learn the epoch from. */
  async refresh(): Promise<Snapshot> {
    const [epoch] = await this.database.query<{ value: number }>(EPOCH, []);
    this.observe(epoch!.value);
    return this.current;
  }

  /** To be told each epoch that a commit reports. */
  observe(epoch: number): void {
    if (epoch !== this.current.epoch) this.current = new Snapshot(epoch);
  }
}
