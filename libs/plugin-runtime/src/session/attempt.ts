import { Fault } from '@penstock/protocol';
import type { Cancellation } from '@penstock/rpc';

const GRACE_MS = 1000;

/** One call of a plugin: its deadline, its cancellation, and what happens if it ignores both. */
export class Attempt implements Cancellation {
  aborted = false;
  reason: unknown;
  private onAbort?: () => void;
  private timer?: NodeJS.Timeout;
  private remainingMs: number;
  private resumedAt = 0;
  /** Time does not count before the call has started, nor while it waits for someone else. */
  private pauses = 1;
  private giveUp?: () => void;

  constructor(
    readonly seconds: number,
    signal?: AbortSignal,
  ) {
    this.remainingMs = seconds * 1000;
    signal?.addEventListener('abort', () => this.cancel(signal.reason), { once: true });
  }

  /** Only one party waits at a time: first the queue, then the call. */
  addEventListener(_type: 'abort', listener: () => void): void {
    this.onAbort = listener;
  }

  removeEventListener(): void {
    this.onAbort = undefined;
  }

  /** For work that others share, which goes on without this call. */
  unlessCancelled<Result>(work: Promise<Result>): Promise<Result> {
    return new Promise((resolve, reject) => {
      this.onAbort = () => reject(this.reason);
      work.then(resolve, reject);
    });
  }

  /** Once cancelled, this fails when the call has stopped, or else after `onIgnored`. */
  watch<Result>(call: Promise<Result>, onIgnored: (msToDeadline: number) => void): Promise<Result> {
    return new Promise<Result>((resolve, reject) => {
      this.giveUp = () => {
        onIgnored(Math.max(this.remainingMs - GRACE_MS, 0));
        reject(this.reason);
      };
      this.resume();
      const settle = <Value>(how: (value: Value) => void, value: Value): void => {
        this.giveUp = undefined;
        clearTimeout(this.timer);
        how(value);
      };
      call.then(
        (result) => settle(resolve, result),
        (error: unknown) => settle(reject, this.reason ?? error),
      );
    });
  }

  cancel(reason: unknown): void {
    if (this.aborted) return;
    this.pause();
    this.aborted = true;
    this.reason = reason;
    this.onAbort?.();
    clearTimeout(this.timer);
    if (this.giveUp) this.timer = setTimeout(this.giveUp, GRACE_MS);
  }

  /** Grants the whole time again. */
  renew(): void {
    this.pause();
    this.remainingMs = this.seconds * 1000;
    this.resume();
  }

  pause(): void {
    if (this.pauses++ > 0 || this.aborted) return;
    clearTimeout(this.timer);
    this.remainingMs -= performance.now() - this.resumedAt;
  }

  resume(): void {
    if (--this.pauses > 0 || this.aborted || !this.giveUp) return;
    this.resumedAt = performance.now();
    this.timer = setTimeout(() => this.expire(), Math.max(this.remainingMs, 0));
  }

  private expire(): void {
    this.cancel(new Fault('timeout', `It timed out after ${this.seconds} s (timeout_seconds).`));
  }
}
