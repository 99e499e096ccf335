import type { Frame, Method } from '@penstock/protocol';

import type { CallOptions } from './contracts.ts';

/** The calling end of a call. Whatever comes back is handled in order, one step at a time. */
export class AwaitedCall {
  readonly result: Promise<unknown>;
  private resolve!: (result: unknown) => void;
  private reject!: (error: unknown) => void;
  private backlog?: Promise<void>;
  private settled = false;

  constructor(
    readonly method: Method,
    readonly options: CallOptions<unknown>,
    private readonly handle: (call: AwaitedCall, frame: Frame) => Promise<void> | void,
    private readonly cancel: () => void,
  ) {
    this.result = new Promise((resolve, reject) => {
      this.resolve = resolve;
      this.reject = reject;
    });
    options.signal?.addEventListener('abort', cancel);
  }

  /** Handles `frame` after all earlier ones. If that throws, the call is cancelled and fails. */
  receive(frame: Frame): void {
    try {
      const pending = this.backlog
        ? this.backlog.then(this.step.bind(this, frame))
        : this.step(frame);
      if (pending) this.waitFor(pending);
    } catch (error) {
      this.abandon(error);
    }
  }

  succeed(result: unknown): void {
    this.settle();
    this.resolve(result);
  }

  fail(error: unknown): void {
    this.settle();
    this.reject(error);
  }

  private step(frame: Frame): Promise<void> | void {
    if (!this.settled) return this.handle(this, frame);
  }

  private waitFor(pending: Promise<void>): void {
    const backlog: Promise<void> = pending.then(
      () => {
        if (this.backlog === backlog) this.backlog = undefined;
      },
      (error: unknown) => this.abandon(error),
    );
    this.backlog = backlog;
  }

  private abandon(error: unknown): void {
    this.cancel();
    this.fail(error);
  }

  private settle(): void {
    this.settled = true;
    this.options.signal?.removeEventListener('abort', this.cancel);
  }
}
