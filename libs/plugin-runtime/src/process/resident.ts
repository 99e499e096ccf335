import { Fault } from '@penstock/protocol';

import { type PluginProcess, STOPPED } from './plugin-process.ts';

const BLOCKED_AFTER_MS = 500;
const CRASHES_FORGIVEN = 3;
const MAX_BACK_OFF_SECONDS = 60;

/** The processes of one version of a plugin, under one policy. Usually there is one. */
export class Resident {
  private processes: PluginProcess[] = [];
  /** Once it has been seen to block its process, sessions are spread out in advance. */
  private blocks = false;
  private crashes = 0;
  private lastCrash?: { reason: Fault; until: number };

  constructor(private readonly maxProcesses: number) {}

  async checkForBlocking(): Promise<void> {
    const [first] = this.serving();
    if (this.maxProcesses === 1 || this.blocks || !first?.isSuspect) return;
    this.blocks = !(await first.answersWithin(BLOCKED_AFTER_MS)) && first.takesSessions;
  }

  /** The process for a new session, or undefined if one should be started. */
  choose(): PluginProcess | undefined {
    const serving = this.serving();
    if (!this.blocks) return serving[0];
    const [freest] = serving.toSorted((a, b) => a.sessions - b.sessions);
    return freest?.sessions === 0 || serving.length >= this.maxProcesses ? freest : undefined;
  }

  /** Refuses while the plugin is backing off. */
  start(launch: () => PluginProcess): PluginProcess {
    const seconds = Math.ceil(((this.lastCrash?.until ?? 0) - performance.now()) / 1000);
    if (seconds > 0) {
      const why = this.lastCrash!.reason.message;
      const message = `It keeps failing, and will be started again in ${seconds} s. ${why}`;
      throw new Fault('plugin_crashed', message, { status: 503, retryAfter: String(seconds) });
    }
    const process = launch();
    this.processes.push(process);
    void process.ended.then((reason) => this.learn(process, reason));
    return process;
  }

  retire(): void {
    for (const process of this.processes) process.retire();
  }

  private serving(): PluginProcess[] {
    return (this.processes = this.processes.filter(({ takesSessions }) => takesSessions));
  }

  /** Only crashes with no answer in between count, so one user's bad input locks nobody out. */
  private learn({ hasAnswered }: PluginProcess, reason: Fault): void {
    if (this.serving().length === 0) this.blocks = false;
    if (hasAnswered) this.crashes = 0;
    if (reason === STOPPED || ++this.crashes <= CRASHES_FORGIVEN) return;
    const seconds = Math.min(2 ** (this.crashes - CRASHES_FORGIVEN), MAX_BACK_OFF_SECONDS);
    this.lastCrash = { reason, until: performance.now() + seconds * 1000 };
  }
}
