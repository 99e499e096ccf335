import { type Chunk, Fault, jsonBytes, type PluginEvent } from '@penstock/protocol';

const MAX_WAITING_CHUNKS = 1024;
/** A long chunk counts as several. */
const CHARACTERS_PER_CHUNK = 1024;
/** Of the events' budget. Pausing early keeps a producer that can pause well within it. */
const PAUSING_SHARE = 1 / 8;

type Task = () => Promise<void> | void;

/**
 * Handles a turn's chunks and events in the order in which they came, one step at a time. Chunks
 * that arrive during a step make up the next batch, so slow stream hooks get fewer, larger calls.
 */
export class Sequencer {
  /** Rejects with the first failure of a step. Nothing is handled after that. */
  readonly failure: Promise<never>;
  private readonly queue: (Chunk[] | Task)[] = [];
  private fail!: (error: unknown) => void;
  private isWorking = false;
  /** Made only for someone who waits. */
  private idle?: Promise<void>;
  private becomeIdle?: () => void;
  private waiting = 0;
  private waitingBytes = 0;
  private aborted = false;

  constructor(
    private readonly handle: (chunks: Chunk[]) => Promise<void> | void,
    private readonly limits: { PENSTOCK_MAX_REQUEST_MB: number },
  ) {
    this.failure = new Promise((_, reject) => (this.fail = reject));
    this.failure.catch(() => {});
  }

  /** Returns a promise when so much is waiting that the producer should pause. */
  push(step: Chunk[] | Task): Promise<void> | void {
    if (this.aborted) return;
    const last = this.queue.at(-1);
    if (Array.isArray(step) && Array.isArray(last)) for (const chunk of step) last.push(chunk);
    else this.queue.push(step);
    this.waiting += sizeOf(step);
    if (!this.isWorking) this.work();
    return this.waiting > MAX_WAITING_CHUNKS ? this.untilIdle() : undefined;
  }

  /** Like `push`. Not every producer can pause, so the events that wait have a budget. */
  pushEvent(event: PluginEvent, task: Task): Promise<void> | void {
    const limit = this.limits.PENSTOCK_MAX_REQUEST_MB;
    const [bytes, budget] = [jsonBytes(event), limit * 2 ** 20];
    this.waitingBytes += bytes;
    if (this.waitingBytes > budget) {
      const message = `At most ${limit} MB of events may wait for the caller (PENSTOCK_MAX_REQUEST_MB).`;
      return this.abort(new Fault('limit_exceeded', message, { status: 502 }));
    }
    const pause = this.push(async () => {
      await task();
      this.waitingBytes -= bytes;
    });
    return this.waitingBytes > budget * PAUSING_SHARE ? this.untilIdle() : pause;
  }

  readonly abort = (error: unknown): void => {
    this.aborted = true;
    this.queue.length = 0;
    this.fail(error);
    this.rest();
  };

  /** Resolves once all that was pushed has been handled. */
  async settled(): Promise<void> {
    await Promise.race([this.failure, this.untilIdle()]);
  }

  /** Not `async`: most steps end at once, and a promise for each would cost more than they do. */
  private work(): void {
    this.isWorking = true;
    try {
      for (let step; (step = this.queue.shift());) {
        const size = sizeOf(step);
        const pending = Array.isArray(step) ? this.handle(step) : step();
        if (pending) return void pending.then(() => this.resume(size), this.abort);
        this.waiting -= size;
      }
      this.rest();
    } catch (error) {
      this.abort(error);
    }
  }

  private resume(handled: number): void {
    this.waiting -= handled;
    this.work();
  }

  private rest(): void {
    this.isWorking = false;
    this.becomeIdle?.();
    this.idle = this.becomeIdle = undefined;
  }

  private untilIdle(): Promise<void> | undefined {
    if (this.isWorking) this.idle ??= new Promise((resolve) => (this.becomeIdle = resolve));
    return this.idle;
  }
}

function sizeOf(step: Chunk[] | Task): number {
  if (!Array.isArray(step)) return 1;
  let size = step.length;
  for (const { choices } of step) {
    const { content, reasoning_content: reasoning } = choices[0]?.delta ?? {};
    const characters =
      (content?.length ?? 0) + (typeof reasoning === 'string' ? reasoning.length : 0);
    size += Math.floor(characters / CHARACTERS_PER_CHUNK);
  }
  return size;
}
