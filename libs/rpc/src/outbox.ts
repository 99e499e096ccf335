import type { Pace } from './contracts.ts';

const BATCH_MS = 9;
/** A timer may fire a millisecond late, and a nap does not. */
const NAP_MS = 9.9;
/** Traffic is heavy from this many entries in a window. */
const HEAVY = { entries: 50, windowMs: 100 };

const NEVER_NOTIFIED = new Int32Array(new SharedArrayBuffer(4));

export interface OutboxOptions {
  /**
   * Under heavy traffic, blocks the whole process while a batch gathers. Its sockets fill meanwhile
   * and are read in one pass, where each chunk would have woken it. Only for a process that relays.
   */
  naps?: boolean;
}

/**
 * Gathers all sessions' entries for one process into packets, because waking it costs far more than
 * any bytes do. What need not wait leaves when the event loop has nothing else to add.
 */
export class Outbox {
  private entries: string[] = [];
  private flushedAt = -Infinity;
  private dueAt = Infinity;
  private soon?: NodeJS.Immediate;
  private later?: NodeJS.Timeout;
  private window = { endsAt: 0, entries: 0, followsHeavy: false };

  constructor(
    private readonly publish: (entries: string[]) => void,
    private readonly options: OutboxOptions = {},
  ) {}

  add(entry: string, pace: Pace): void {
    this.entries.push(entry);
    const now = performance.now();
    const isHeavy = this.isHeavy(now);
    const delay = this.delayFor(pace, now, isHeavy);
    if (now + delay >= this.dueAt) return;
    this.dueAt = now + delay;
    clearTimeout(this.later);
    clearImmediate(this.soon);
    if (delay === 0) this.soon = setImmediate(this.flush);
    else if (isHeavy && this.options.naps && pace !== 'idle') this.soon = setImmediate(this.nap);
    else this.later = setTimeout(this.flush, delay);
  }

  readonly flush = (): void => {
    clearImmediate(this.soon);
    clearTimeout(this.later);
    this.soon = this.later = undefined;
    this.dueAt = Infinity;
    this.flushedAt = performance.now();
    if (this.entries.length > 0) this.publish(this.entries.splice(0));
  };

  /** Time spent working since the last packet counts, so a busy process does not nap at all. */
  private readonly nap = (): void => {
    const ms = this.flushedAt + NAP_MS - performance.now();
    if (ms > 0) Atomics.wait(NEVER_NOTIFIED, 0, 0, ms);
    this.soon = setImmediate(this.flush);
  };

  private delayFor(pace: Pace, now: number, isHeavy: boolean): number {
    if (pace === 'prompt') return 0;
    if (pace === 'idle') return 10 * BATCH_MS;
    if (isHeavy) return BATCH_MS;
    return pace === 'unhurried' ? 0 : Math.max(Math.floor(this.flushedAt + BATCH_MS - now), 0);
  }

  private isHeavy(now: number): boolean {
    const { endsAt, entries } = this.window;
    if (now >= endsAt) {
      const followsHeavy = entries >= HEAVY.entries && now < endsAt + HEAVY.windowMs;
      this.window = { endsAt: now + HEAVY.windowMs, entries: 0, followsHeavy };
    }
    this.window.entries++;
    return this.window.followsHeavy;
  }
}
