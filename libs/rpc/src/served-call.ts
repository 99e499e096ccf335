import type { Fault } from '@penstock/protocol';

import type { Carrier, Pace, Served } from './contracts.ts';

const WINDOW_BYTES = 256 * 1024;

/** The serving end of a call: its cancellation, and the back-pressure on its items. */
export class ServedCall implements Served<unknown> {
  /** That of the latest item. The result travels with it. */
  pace: Pace = 'prompt';
  private controller?: AbortController;
  private unacknowledged = 0;
  private paused?: Promise<void>;
  private unpause?: () => void;
  private open = true;

  constructor(
    private readonly id: number,
    private readonly carrier: Carrier,
  ) {}

  get signal(): AbortSignal {
    return (this.controller ??= new AbortController()).signal;
  }

  send(item: unknown, pace: Pace = 'prompt'): Promise<void> | void {
    if (!this.open) return;
    this.pace = pace;
    this.unacknowledged += this.carrier.send(['item', this.id, item], pace);
    if (this.unacknowledged >= WINDOW_BYTES && !this.paused) {
      this.paused = new Promise((resolve) => (this.unpause = resolve));
      this.carrier.send(['wait', this.id], 'prompt');
    }
    return this.paused;
  }

  resume(): void {
    this.unpause?.();
    this.paused = undefined;
    this.unacknowledged = 0;
  }

  cancel(reason: Fault): void {
    this.finish();
    (this.controller ??= new AbortController()).abort(reason);
  }

  finish(): void {
    this.open = false;
    this.resume();
  }
}
