import { type ChildProcess, spawn } from 'node:child_process';
import type { Duplex } from 'node:stream';

import { type Description, Fault, type PluginBinding, type turnMethods } from '@penstock/protocol';
import type { HostCommand } from '@penstock/python-host';
import type { Handlers } from '@penstock/rpc';
import { MEGABYTE, type Settings } from '@penstock/settings';

import { outputTooLarge } from '../output-limit.ts';
import { Channel, type HostSession } from './channel.ts';
import { PrintedOutput } from './printed-output.ts';

/** Importing takes time that a short deadline for calls was not meant to cover. */
const MIN_LOAD_SECONDS = 30;
const IDLE_MS = 10 * 60_000;
const PING_MS = 2000;

const STOPPED = new Fault('plugin_crashed', 'Its process was stopped.');
const STUCK = new Fault('plugin_crashed', 'Its process was ended, as a call would not stop.');

export interface Launch {
  binding: PluginBinding;
  source: string;
  python: HostCommand;
  settings: Settings;
}

/** One version of one plugin, loaded into a process. */
export class PluginProcess {
  readonly loaded: Promise<Description>;
  /** Resolves as soon as the process has been given up, with the reason. */
  readonly ended: Promise<Fault>;
  private readonly child: ChildProcess;
  private readonly channel: Channel;
  private readonly control: HostSession;
  private readonly output: PrintedOutput;
  private readonly idleTimer = setTimeout(() => this.retire(), IDLE_MS).unref();
  private announceEnd!: (reason: Fault) => void;
  private state: 'serving' | 'retired' | 'ended' = 'serving';
  private sessions = 0;

  constructor(private readonly launch: Launch) {
    const { binding, python, settings } = launch;
    this.ended = new Promise((resolve) => (this.announceEnd = resolve));
    this.child = spawn(python.command, python.args, {
      env: binding.policy.env,
      stdio: ['ignore', 'pipe', 'pipe', 'pipe'],
    });
    this.child.on('error', (error) => this.kill(Fault.from(error)));
    this.child.on('exit', (code, signal) => {
      const how = signal ? `on ${signal}` : `with status ${code}`;
      this.kill(new Fault('plugin_crashed', `Its process ended ${how}.`));
    });

    this.output = new PrintedOutput(binding);
    this.output.conceal(binding.secrets);
    this.output.capture(this.child.stdout!);
    this.output.capture(this.child.stderr!);

    // An inlet sends back a whole request, with whatever it has added.
    const megabytes = settings.PENSTOCK_MAX_REQUEST_MB + settings.PENSTOCK_MAX_OUTPUT_MB;
    const limit = {
      maxLineBytes: megabytes * MEGABYTE,
      exceeded: () => outputTooLarge("A plugin's output", settings),
    };
    this.channel = new Channel(this.child.stdio[3] as Duplex, limit, (fault) => this.kill(fault));
    this.control = this.channel.open().serve({} as Handlers<typeof turnMethods>);
    this.loaded = this.load();
  }

  get takesSessions(): boolean {
    return this.state === 'serving';
  }

  open(secrets: string[]): HostSession {
    this.output.conceal(secrets);
    this.idleTimer.refresh();
    this.sessions++;
    const session = this.channel.open();
    session.onEnd(() => {
      if (--this.sessions === 0 && this.state === 'retired') this.kill(STOPPED);
    });
    return session;
  }

  /** Takes no more sessions, and stops after the last. */
  retire(): void {
    if (this.state === 'serving') this.state = 'retired';
    if (this.sessions === 0) this.kill(STOPPED);
  }

  /** A call ignores its cancellation. Other sessions may finish, if the process still serves them. */
  condemn(): void {
    this.retire();
    const lastChance = this.killAfter(PING_MS, STUCK);
    this.control.call('ping', null).then(
      () => clearTimeout(lastChance),
      () => {},
    );
    this.killAfter(this.launch.binding.policy.timeout_seconds * 1000 + PING_MS, STUCK);
  }

  kill(reason = STOPPED): void {
    if (this.state === 'ended') return;
    this.state = 'ended';
    clearTimeout(this.idleTimer);
    this.child.kill('SIGKILL');
    this.channel.end(reason);
    this.announceEnd(reason);
  }

  private async load(): Promise<Description> {
    const { binding, source } = this.launch;
    const { kind, id, valves, policy } = binding;
    const seconds = Math.max(policy.timeout_seconds, MIN_LOAD_SECONDS);
    const late = new Fault('timeout', `It did not load within ${seconds} s (timeout_seconds).`);
    const deadline = this.killAfter(seconds * 1000, late);
    try {
      return await this.control.call('load', { kind, id, source, valves, state: policy.state });
    } catch (error) {
      this.kill(Fault.from(error));
      throw error;
    } finally {
      clearTimeout(deadline);
    }
  }

  private killAfter(ms: number, reason: Fault): NodeJS.Timeout {
    return setTimeout(() => this.kill(reason), ms).unref();
  }
}
