import type { Pace } from './contracts.ts';

const BATCH_MS = 9;

/**
 * Gathers all sessions' entries for one process into packets, because a message costs far more
 * than its bytes. Prompt entries leave when the event loop has nothing else to add. Lazy ones do
 * too while traffic is light, and otherwise at most every `BATCH_MS`.
 */
export class Outbox {
  private entries: string[] = [];
  private flushedAt = -Infinity;
  private soon?: NodeJS.Immediate;
  private later?: NodeJS.Timeout;

  constructor(private readonly publish: (entries: string[]) => void) {}

  add(entry: string, pace: Pace): void {
    this.entries.push(entry);
    if (this.soon || (this.later && pace === 'lazy')) return;
    const delay = pace === 'lazy' ? Math.floor(this.flushedAt + BATCH_MS - performance.now()) : 0;
    if (delay > 0) this.later = setTimeout(this.flush, delay);
    else this.soon = setImmediate(this.flush);
  }

  readonly flush = (): void => {
    clearImmediate(this.soon);
    clearTimeout(this.later);
    this.soon = this.later = undefined;
    this.flushedAt = performance.now();
    if (this.entries.length > 0) this.publish(this.entries.splice(0));
  };
}
