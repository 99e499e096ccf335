import { Fault } from '@penstock/protocol';
import type { Cancellation } from '@penstock/rpc';

const MIN_QUEUE = 64;

/** Holds a plugin to its concurrency. Calls beyond it queue, and beyond the queue are refused. */
export class CallSlots {
  running = 0;
  private isFull = false;
  private readonly queue = new Set<() => void>();

  constructor(
    /** By default as many calls may wait as may run. */
    private readonly maxWaiting?: number,
    private readonly onFullness?: (isFull: boolean) => void,
  ) {}

  get queued(): number {
    return this.queue.size;
  }

  /** Returns a promise only if the call has to wait. Each slot that is taken must be released. */
  take(concurrency: number, patienceMs: number, signal: Cancellation): Promise<void> | void {
    this.setFull(this.running + 1 >= concurrency);
    if (this.running < concurrency) {
      this.running++;
      return;
    }
    const full = new Fault('overloaded', `It is busy with ${concurrency} calls (concurrency).`, {
      retryAfter: '1',
    });
    if (this.queue.size >= (this.maxWaiting ?? Math.max(concurrency, MIN_QUEUE))) throw full;

    return new Promise((resolve, reject) => {
      const leave = (reason: unknown): void => {
        if (this.queue.delete(admit)) reject(reason);
        clearTimeout(timer);
      };
      const admit = (): void => {
        this.queue.delete(admit);
        clearTimeout(timer);
        resolve();
      };
      const timer = setTimeout(leave, patienceMs, full);
      signal.addEventListener('abort', () => leave(signal.reason));
      this.queue.add(admit);
    });
  }

  release(): void {
    const [admit] = this.queue;
    if (admit) return admit();
    this.running--;
    this.setFull(false);
  }

  private setFull(isFull: boolean): void {
    if (isFull === this.isFull) return;
    this.isFull = isFull;
    this.onFullness?.(isFull);
  }
}
