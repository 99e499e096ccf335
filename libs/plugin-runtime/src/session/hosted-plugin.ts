import {
  type Description,
  envelopeOf,
  Fault,
  type FaultData,
  type HookName,
  type hostMethods,
  type MetadataPatch,
  type PlatformAccess,
  type PluginBinding,
  type TurnContext,
  type workerMethods,
} from '@penstock/protocol';
import type { CallName, Handlers, ItemOf, ParamsOf, ResultOf } from '@penstock/rpc';
import { type Scrubber, scrubber } from '@penstock/secrets';

import { CallSlots } from '../process/call-slots.ts';
import type { HostSession } from '../process/channel.ts';
import type { PluginProcess } from '../process/plugin-process.ts';
import { type Code, preparationOf, type ProcessPool } from '../process/process-pool.ts';
import { Attempt } from './attempt.ts';

type Host = typeof hostMethods;

export type HostedBinding = PluginBinding & { hooks: HookName[] };

/** The session with the API, as one of its plugins needs it. */
export interface Outside {
  turn(): TurnContext | null;
  platformFor(binding: PluginBinding): PlatformAccess | null;
  /** Takes minutes, at worst, on a worker that has yet to install the plugin's packages. */
  codeOf(binding: PluginBinding): Promise<Code>;
  handlersFor(plugin: HostedPlugin): Handlers<typeof workerMethods>;
}

interface CallOptions<Item> {
  signal?: AbortSignal;
  onItem?(item: Item): Promise<void> | void;
  /** Whether the deadline counts from the latest item, rather than from the start. */
  renewedByItems?: boolean;
  /** In place of the policy's deadline, and of the plugin's queue. */
  seconds?: number;
  slots?: CallSlots;
}

/** One plugin in one session. All its calls go to the process that took the first. */
export class HostedPlugin {
  /** Known once a call has been sent. */
  description?: Description;
  private readonly attempts = new Set<Attempt>();
  private readonly abandoned: Promise<unknown>[] = [];
  private connecting?: Promise<void>;
  private process?: PluginProcess;
  private slots?: CallSlots;
  private session?: HostSession;
  private scrubber?: Scrubber;
  private ending?: Fault;

  constructor(
    readonly binding: HostedBinding,
    private readonly pool: ProcessPool,
    private readonly outside: Outside,
  ) {}

  scrub<Value>(value: Value): Value {
    return (this.scrubber ??= scrubber(this.binding.secrets))(value);
  }

  /** Also writes its traceback to the plugin's log, for the author. */
  scrubFault(fault: FaultData): FaultData {
    if (fault.traceback && this.session) this.process!.activity.print(fault.traceback);
    const message = this.scrub(fault.message);
    return { ...fault, message, traceback: this.scrub(fault.traceback) };
  }

  /** Holds the call to the plugin's policy. A fault is scrubbed of secrets; a result is not. */
  async call<Name extends CallName<Host>>(
    name: Name,
    params: ParamsOf<Host[Name]>,
    options: CallOptions<ItemOf<Host[Name]>> = {},
  ): Promise<ResultOf<Host[Name]>> {
    const { concurrency, timeout_seconds } = this.binding.policy;
    const attempt = new Attempt(options.seconds ?? timeout_seconds, options.signal);
    this.attempts.add(attempt);
    try {
      if (!this.session) await (this.connecting ??= this.connect(attempt));
      if (attempt.aborted) throw attempt.reason;
      const slots = options.slots ?? (this.slots ??= this.pool.slotsOf(this.binding));
      const queued = slots.take(concurrency, attempt.seconds * 1000, attempt);
      if (queued) await queued;
      const process = this.process!;
      process.calls++;
      try {
        const result = await this.send(name, params, options, attempt);
        process.hasAnswered = true;
        return result;
      } finally {
        process.calls--;
        slots.release();
      }
    } catch (error) {
      throw this.scrubbed(error);
    } finally {
      this.attempts.delete(attempt);
      this.closeWhenQuiet();
    }
  }

  /** Does all that would hold up the plugin's first call. */
  async prepare(seconds: number): Promise<void> {
    await this.call('prepare', null, { seconds, slots: new CallSlots() });
    this.process!.preparation = preparationOf(this.binding);
  }

  /** Loads the plugin into a process that is then discarded. */
  async describe(): Promise<Description> {
    const trial = { ...this.binding, installation: null };
    const process = this.pool.startApart(trial, await this.outside.codeOf(trial));
    try {
      return await process.loaded;
    } catch (error) {
      const { data } = Fault.from(error);
      const grant = process.activity.lastRefused;
      const hint = grant ? ` Its policy's egress does not grant ${grant}.` : '';
      throw this.scrubbed(Fault.of({ ...data, message: data.message + hint }));
    } finally {
      process.kill();
    }
  }

  /** Stops the plugin's clock while it waits for a person, or for another plugin. */
  async excuse<Result>(wait: Promise<Result>, attempts = [...this.attempts]): Promise<Result> {
    for (const attempt of attempts) attempt.pause();
    try {
      return await wait;
    } finally {
      for (const attempt of attempts) attempt.resume();
    }
  }

  patchMetadata(patch: MetadataPatch): void {
    this.session?.note('metadata', patch);
  }

  close(reason: Fault): void {
    this.ending = reason;
    for (const attempt of this.attempts) attempt.cancel(reason);
    this.closeWhenQuiet();
  }

  private async connect(attempt: Attempt): Promise<void> {
    const { binding, pool, outside } = this;
    const [process, session] = await pool.assign(
      binding,
      () => attempt.unlessCancelled(outside.codeOf(binding)),
      (chosen) => [chosen, chosen.open(binding.secrets, outside.turn()?.id ?? null)] as const,
    );
    this.process = process;
    session.serve(outside.handlersFor(this));
    this.description = await process.loaded;
    this.session = session;
    const { valves, userValves, oauthToken, hooks } = binding;
    const [turn, platform] = [outside.turn(), outside.platformFor(binding)];
    const envelope = turn && hooks.includes('stream') ? envelopeOf(turn.id, turn.model.id) : {};
    session.note('begin', { valves, userValves, turn, platform, oauthToken, envelope });
  }

  private send<Name extends CallName<Host>>(
    name: Name,
    params: ParamsOf<Host[Name]>,
    options: CallOptions<ItemOf<Host[Name]>>,
    attempt: Attempt,
  ): Promise<ResultOf<Host[Name]>> {
    const onItem = (item: ItemOf<Host[Name]>): Promise<void> | void => {
      if (attempt.aborted) return;
      if (options.renewedByItems) attempt.renew();
      try {
        const behind = options.onItem?.(item);
        return behind && this.excuse(behind, [attempt]);
      } catch (error) {
        attempt.cancel(error);
      }
    };
    const call = this.session!.call(name, params, { signal: attempt, onItem });
    return attempt.watch(call, (msToDeadline) => {
      this.abandoned.push(call);
      this.process!.condemn(call, msToDeadline);
    });
  }

  /** The session outlives cancelled calls, so that one which never stops is noticed. */
  private closeWhenQuiet(): void {
    const { session } = this;
    if (!session || !this.ending || this.attempts.size > 0) return;
    if (this.abandoned.length === 0) return session.close();
    this.process!.leave(session);
    void Promise.allSettled(this.abandoned).then(() => session.close());
  }

  private scrubbed(error: unknown): unknown {
    return error instanceof Fault ? Fault.of(this.scrubFault(error.data)) : error;
  }
}
