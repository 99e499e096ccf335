import { setTimeout as sleep } from 'node:timers/promises';

import { type Description, Fault, type workerMethods } from '@penstock/protocol';
import type { Handlers } from '@penstock/rpc';
import type { Confined } from '@penstock/sandbox';
import { MEGABYTE } from '@penstock/settings';

import { outputTooLarge } from '../output-limit.ts';
import type { Reporter } from '../reporter.ts';
import { ActivityLog } from './activity-log.ts';
import { Channel, type HostSession } from './channel.ts';
import { confine, type Confinement, faultOfExit } from './confinement.ts';

/** Importing takes time that a short deadline for calls was not meant to cover. */
const MIN_LOAD_SECONDS = 30;
const LAST_PING_MS = 2000;
const SHUTDOWN_MS = 3000;

export const STOPPED = new Fault('plugin_crashed', 'Its process was stopped.');
const STUCK = new Fault('plugin_crashed', 'Its process was ended, as a call would not stop.');

export interface Launch extends Confinement {
  source: string;
  reporter: Reporter;
}

/** One version of one plugin, loaded into a sandboxed process. */
export class PluginProcess {
  readonly loaded: Promise<Description>;
  /** Resolves as soon as the process has been given up, with the reason. */
  readonly ended: Promise<Fault>;
  readonly activity: ActivityLog;
  /** Calls that have been sent and have not ended. */
  calls = 0;
  /** Whether any call has been answered, which tells a process that works from one that cannot. */
  hasAnswered = false;
  /** What it was last made ready for, ahead of any call. */
  preparation?: string;
  private readonly confined: Confined;
  private readonly channel: Channel;
  private readonly control: HostSession;
  private readonly idleTimer: NodeJS.Timeout;
  private readonly turns = new Map<HostSession, string | null>();
  private announceEnd!: (reason: Fault) => void;
  private state: 'loading' | 'serving' | 'retired' | 'stopping' | 'ended' = 'loading';
  private hasShutdown = false;
  private pinging?: Promise<boolean>;

  constructor(private readonly launch: Launch) {
    const { binding, settings, reporter } = launch;
    this.ended = new Promise((resolve) => (this.announceEnd = resolve));
    this.activity = new ActivityLog(binding, reporter);
    this.confined = confine(launch, (attempt) => this.activity.connection(attempt));
    this.activity.capture(this.confined.stdout);
    this.activity.capture(this.confined.stderr);
    void this.confined.exited.then((exit) => {
      if (exit.limit) this.activity.killed(exit.limit);
      this.kill(faultOfExit(exit, launch));
    });

    // An inlet sends back a whole request, with whatever it has added.
    const megabytes = settings.PENSTOCK_MAX_REQUEST_MB + settings.PENSTOCK_MAX_OUTPUT_MB;
    const limit = {
      maxLineBytes: megabytes * MEGABYTE,
      exceeded: () => outputTooLarge("A plugin's output", settings),
    };
    this.channel = new Channel(this.confined.channel, limit, (fault) => this.kill(fault));
    this.control = this.channel.open().serve({} as Handlers<typeof workerMethods>);
    const idleMs = settings.PENSTOCK_PLUGIN_IDLE_SECONDS * 1000;
    const isIdle = (): boolean => this.state === 'serving' && this.sessions === 0 && !launch.pool;
    this.idleTimer = setTimeout(() => isIdle() && this.retire(), idleMs).unref();
    this.loaded = this.load();
    // Whoever waits for it hears of the failure, and there may be nobody left.
    this.loaded.catch(() => {});
  }

  get takesSessions(): boolean {
    return this.state === 'loading' || this.state === 'serving';
  }

  get warrant(): string | undefined {
    return this.launch.binding.warrant;
  }

  get sessions(): number {
    return this.turns.size;
  }

  /** Whether a call may be blocking the process. Only a ping can tell. */
  get isSuspect(): boolean {
    return this.state === 'serving' && this.calls > 0 && this.channel.isQuiet;
  }

  open(secrets: string[], turn: string | null): HostSession {
    const session = this.channel.open();
    this.turns.set(session, turn);
    this.activity.conceal(secrets);
    this.attribute();
    session.onEnd(() => this.leave(session));
    return session;
  }

  /** Nobody waits for this session any more, though a cancelled call of it may still be running. */
  leave(session: HostSession): void {
    if (!this.turns.delete(session)) return;
    this.attribute();
    if (this.sessions > 0) return;
    if (this.state === 'retired') void this.stop();
    else if (this.state !== 'ended') this.idleTimer.refresh();
  }

  /** Whether the process answers within `ms` of the oldest ping that it has yet to answer. */
  answersWithin(ms: number): Promise<boolean> {
    return (this.pinging ??= Promise.race([
      this.ping().finally(() => (this.pinging = undefined)),
      sleep(ms, false, { ref: false }),
    ]));
  }

  /** Takes no more sessions, and stops after the last. */
  retire(): void {
    if (this.takesSessions) this.state = 'retired';
    if (this.sessions === 0) void this.stop();
  }

  /**
   * A call ignores its cancellation, so the process stops after its other sessions. It is killed
   * sooner only if the call, once past its own deadline, blocks it or outlasts a second deadline.
   */
  condemn(call: Promise<unknown>, msToDeadline: number): void {
    this.retire();
    const timeoutMs = this.launch.binding.policy.timeout_seconds * 1000;
    const timers = [
      setTimeout(() => {
        const unlessAnswered = this.killAfter(LAST_PING_MS, STUCK);
        void this.ping().then(() => clearTimeout(unlessAnswered));
      }, msToDeadline).unref(),
      this.killAfter(msToDeadline + timeoutMs + LAST_PING_MS, STUCK),
    ];
    void Promise.allSettled([call]).then(() => timers.forEach(clearTimeout));
  }

  /** Gives a Pipeline a moment for its `on_shutdown`. Any other plugin is killed at once. */
  async stop(): Promise<void> {
    if (!this.hasShutdown) this.kill();
    else if (this.state !== 'stopping' && this.state !== 'ended') {
      this.state = 'stopping';
      this.killAfter(SHUTDOWN_MS, STOPPED);
      this.control.call('unload', null).then(
        () => this.kill(),
        (error: unknown) => this.kill(Fault.from(error)),
      );
    }
    await this.ended;
  }

  kill(reason = STOPPED): void {
    if (this.state === 'ended') return;
    this.state = 'ended';
    clearTimeout(this.idleTimer);
    if (reason !== STOPPED) this.activity.print(reason.data.traceback ?? `[${reason.message}]`);
    this.confined.kill();
    this.channel.end(reason);
    this.announceEnd(reason);
  }

  private async load(): Promise<Description> {
    const { binding, source, pool } = this.launch;
    const { kind, id, valves, policy } = binding;
    const seconds = pool?.loadSeconds ?? Math.max(policy.timeout_seconds, MIN_LOAD_SECONDS);
    const limit = pool ? 'load_seconds' : 'timeout_seconds';
    const late = new Fault('timeout', `It did not load within ${seconds} s (${limit}).`);
    const deadline = this.killAfter(seconds * 1000, late);
    try {
      const params = { kind, id, source, valves, state: policy.state };
      const description = await this.control.call('load', params);
      if (this.state === 'loading') this.state = 'serving';
      this.hasShutdown = description.style === 'pipeline';
      return description;
    } catch (error) {
      this.kill(Fault.from(error));
      throw error;
    } finally {
      clearTimeout(deadline);
    }
  }

  private ping(): Promise<boolean> {
    return this.control.call('ping', null).then(
      () => true,
      () => false,
    );
  }

  /** A session's last lines may be read after its end, so with none open the last turn stays. */
  private attribute(): void {
    const [only] = this.turns.values();
    if (only !== undefined) this.activity.turn = this.sessions === 1 ? only : null;
  }

  private killAfter(ms: number, reason: Fault): NodeJS.Timeout {
    return setTimeout(() => this.kill(reason), ms).unref();
  }
}
