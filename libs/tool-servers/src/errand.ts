import { Fault, type PluginEvent, type ServerBinding, type ServerReport } from '@penstock/protocol';
import { scrubber } from '@penstock/secrets';

/** Whoever waits for a listing or a call. */
export interface Caller {
  signal: AbortSignal;
  report(report: ServerReport): void;
  /** Puts a question to the user. Whatever goes unanswered is `false`. */
  ask(question: PluginEvent, signal: AbortSignal): Promise<unknown>;
}

/** One listing or call. It has a deadline, and nothing leaves it with a secret in it. */
export class Errand {
  readonly signal: AbortSignal;
  private readonly ending = new AbortController();
  private readonly scrub;
  private msLeft: number;
  private runningSince = 0;
  private timer?: NodeJS.Timeout;
  private pauses = 0;

  constructor(
    readonly server: ServerBinding,
    private readonly caller: Caller,
    /** Null for a listing. */
    readonly turn: string | null,
  ) {
    this.signal = AbortSignal.any([caller.signal, this.ending.signal]);
    this.scrub = scrubber(server.secrets);
    this.msLeft = server.policy.timeout_seconds * 1000;
  }

  /** Whatever goes wrong here is the server's doing, or the network's. */
  async run<Result>(work: () => Promise<Result>): Promise<Result> {
    this.startClock();
    try {
      return this.scrub(await work());
    } catch (thrown) {
      const error: unknown = this.signal.aborted ? this.signal.reason : thrown;
      const fault = error instanceof Fault ? error : failure(reasonOf(error));
      throw new Fault(fault.code, this.scrub(fault.message).slice(0, MAX_MESSAGE_LENGTH));
    } finally {
      clearTimeout(this.timer);
    }
  }

  report(report: ServerReport): void {
    this.caller.report(this.scrub(report));
  }

  ask(question: PluginEvent, withdrawn: AbortSignal): Promise<unknown> {
    return this.caller.ask(this.scrub(question), AbortSignal.any([this.signal, withdrawn]));
  }

  /** Waiting for a person does not count towards the deadline. */
  pauseUntil(answered: Promise<unknown>): void {
    if (this.pauses++ === 0) this.msLeft -= performance.now() - this.runningSince;
    clearTimeout(this.timer);
    void Promise.allSettled([answered]).then(() => --this.pauses === 0 && this.startClock());
  }

  abort(reason: Fault): void {
    this.ending.abort(reason);
  }

  private startClock(): void {
    const seconds = this.server.policy.timeout_seconds;
    const message = `The server did not answer within ${seconds} s (timeout_seconds).`;
    this.runningSince = performance.now();
    this.timer = setTimeout(() => this.abort(new Fault('timeout', message)), this.msLeft).unref();
  }
}

const MAX_MESSAGE_LENGTH = 4000;

export function failure(message: string): Fault {
  return new Fault('provider_error', message);
}

/** `fetch` says only that it failed, and keeps the reason in `cause`. */
export function reasonOf(error: unknown): string {
  if (!(error instanceof Error)) return String(error);
  const cause = error.cause instanceof Error ? reasonOf(error.cause) : '';
  if (error instanceof AggregateError && !error.message) return reasonOf(error.errors[0]);
  return error.message.includes(cause) ? error.message : `${error.message}: ${cause}`;
}
