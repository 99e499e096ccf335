import { Fault } from '@penstock/protocol';
import type { Cancellation } from '@penstock/rpc';

const MIN_QUEUE = 64;

/** Holds a plugin to its concurrency. Calls beyond it queue, and beyond the queue are refused. */
export class CallSlots {
  private running = 0;
  private readonly queue = new Set<() => void>();

  /** By default as many calls may wait as may run. */
  constructor(private readonly maxWaiting?: number) {}

  /** Returns a promise only if the call has to wait. Each slot that is taken must be released. */
  take(concurrency: number, patienceMs: number, signal: Cancellation): Promise<void> | void {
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
    if (admit) admit();
    else this.running--;
  }
}
