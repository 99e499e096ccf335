import { log } from '@penstock/logging';
import { compiled, Fault, type Frame, type Method, type Methods } from '@penstock/protocol';
import { z } from 'zod';

import { AwaitedCall } from './awaited-call.ts';
import type {
  CallName,
  CallOptions,
  Carrier,
  Handlers,
  ItemOf,
  NoteName,
  Pace,
  ParamsOf,
  ResultOf,
  Served,
} from './contracts.ts';
import { ServedCall } from './served-call.ts';

type AnyHandlers = Record<string, (params: unknown, call?: Served<unknown>) => unknown>;

const CLOSED = new Fault('cancelled', 'The work was cancelled.');
const CLOSED_BY_PEER = new Fault('worker_lost', 'The worker stopped before it had answered.');

/**
 * A two-way conversation in which each side calls the other's methods. Everything that arrives is
 * checked against the contract. When the session ends, so do all its calls, on both sides.
 */
export class Session<Theirs extends Methods, Ours extends Methods> {
  private readonly awaited = new Map<number, AwaitedCall>();
  private readonly served = new Map<number, ServedCall>();
  private readonly endListeners: ((reason: Fault) => void)[] = [];
  private handlers?: AnyHandlers;
  private early: Frame[] = [];
  private lastCall = 0;
  private ending?: Fault;

  constructor(
    private readonly carrier: Carrier,
    private readonly theirs: Theirs,
    private readonly ours: Ours,
  ) {}

  /** Frames that arrive before this are kept for it. */
  serve(handlers: Handlers<Ours>): this {
    this.handlers = handlers as AnyHandlers;
    for (const frame of this.early.splice(0)) this.receive(frame);
    return this;
  }

  call<Name extends CallName<Theirs>>(
    name: Name,
    params: ParamsOf<Theirs[Name]>,
    options: CallOptions<ItemOf<Theirs[Name]>> = {},
  ): Promise<ResultOf<Theirs[Name]>> {
    if (this.ending) return Promise.reject(this.ending);
    if (options.signal?.aborted) return Promise.reject(Fault.from(options.signal.reason));
    const id = ++this.lastCall;
    const call = new AwaitedCall(this.theirs[name]!, options, this.advance, () =>
      this.send(['cancel', id]),
    );
    this.send(['call', id, name, params], paceOf(this.theirs[name]));
    this.awaited.set(id, call);
    return call.result as Promise<ResultOf<Theirs[Name]>>;
  }

  note<Name extends NoteName<Theirs>>(name: Name, params: ParamsOf<Theirs[Name]>): void {
    this.send(['note', name, params]);
  }

  onEnd(listener: (reason: Fault) => void): void {
    if (this.ending) listener(this.ending);
    else this.endListeners.push(listener);
  }

  /** Ends the session and tells the other side. Calls still awaited fail with `reason`. */
  close(reason = CLOSED): void {
    this.send(['close'], this.awaited.size + this.served.size > 0 ? 'prompt' : 'lazy');
    this.end(reason);
  }

  /** Closes a session whose work is done, where nothing depends on the other side hearing of it. */
  release(): void {
    this.send(['close'], 'idle');
    this.end(CLOSED);
  }

  /** Ends the session when the other side is already gone. */
  end(reason: Fault): void {
    if (this.ending) return;
    this.ending = reason;
    for (const call of this.awaited.values()) call.fail(reason);
    for (const call of this.served.values()) call.cancel(CLOSED);
    for (const listener of this.endListeners) listener(reason);
  }

  receive(frame: Frame): void {
    if (this.ending) return;
    if (!this.handlers) return void this.early.push(frame);
    try {
      this.dispatch(frame, this.handlers);
    } catch (error) {
      this.close(reported(error));
    }
  }

  private dispatch(frame: Frame, handlers: AnyHandlers): void {
    switch (frame[0]) {
      case 'call':
        if (this.served.has(frame[1])) throw this.malformed('A call reuses the number of another.');
        return void this.answer(frame[1], frame[2], frame[3], handlers);
      case 'note': {
        const params = this.paramsFor(frame[1], frame[2], 'note');
        const handling = handlers[frame[1]]!(params);
        if (handling instanceof Promise) handling.catch((error) => this.close(reported(error)));
        return;
      }
      case 'cancel':
        return this.served.get(frame[1])?.cancel(CLOSED);
      case 'more':
        return this.served.get(frame[1])?.resume();
      case 'close':
        return this.end(CLOSED_BY_PEER);
      default:
        return this.awaited.get(frame[1])?.receive(frame);
    }
  }

  private readonly advance = (call: AwaitedCall, frame: Frame): Promise<void> | void => {
    if (frame[0] === 'item') return call.options.onItem?.(this.check(call.method.item, frame[2]));
    if (frame[0] === 'wait') return this.send(['more', frame[1]]);
    if (frame[0] === 'done') call.succeed(this.check(call.method.result, frame[2]));
    if (frame[0] === 'fail') call.fail(Fault.of(frame[2]));
    this.awaited.delete(Number(frame[1]));
  };

  private async answer(
    id: number,
    name: string,
    params: unknown,
    handlers: AnyHandlers,
  ): Promise<void> {
    const call = new ServedCall(id, this.carrier);
    this.served.set(id, call);
    try {
      const checked = this.paramsFor(name, params, 'call');
      call.pace = paceOf(this.ours[name]);
      const result = await handlers[name]!(checked, call);
      this.send(['done', id, result ?? null], call.pace);
    } catch (error) {
      // Cancelled work often throws whatever its library makes of the signal.
      const wasCancelled = call.signal.aborted && !(error instanceof Fault);
      this.send(['fail', id, (wasCancelled ? CLOSED : reported(error)).data]);
    } finally {
      call.finish();
      this.served.delete(id);
    }
  }

  private paramsFor(name: string, params: unknown, form: 'call' | 'note'): unknown {
    const method = Object.hasOwn(this.ours, name) ? this.ours[name] : undefined;
    const served = method && form === (method.result ? 'call' : 'note');
    return this.check(served ? method.params : undefined, params);
  }

  private check(schema: z.ZodType = z.never(), value: unknown): unknown {
    const { data, error } = compiled(schema).safeParse(value);
    if (!error) return data;
    throw this.malformed(z.prettifyError(error));
  }

  private malformed(problem: string): Fault {
    return new Fault(this.carrier.blame, `Malformed message: ${problem}`);
  }

  private send(frame: Frame, pace: Pace = 'prompt'): void {
    if (!this.ending) this.carrier.send(frame, pace);
  }
}

/** An unexpected error does not cross to the other side, so this is the last chance to log it. */
function reported(error: unknown): Fault {
  const fault = Fault.from(error);
  if (fault !== error) log.error({ err: error }, 'Internal error');
  return fault;
}

function paceOf(method: Method | undefined): Pace {
  return method?.unhurried ? 'unhurried' : 'prompt';
}
