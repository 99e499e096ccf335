import { spawn, type ChildProcess, type SpawnOptions } from 'node:child_process';
import { EventEmitter } from 'node:events';
import { createInterface } from 'node:readline';

import { StartupError } from '@penstock/settings';

const STOP_DEADLINE_MS = 20_000;

export interface DaemonSpec {
  name: string;
  command: string;
  args: string[];
  /** Matches the line of output with which the program says that it is ready. */
  ready: RegExp;
  stopSignal?: NodeJS.Signals;
  options?: SpawnOptions;
}

/** A long-running program that can be stopped and started again. Emits each line it writes. */
export class Daemon extends EventEmitter<{ line: [string] }> {
  /** Settles when the latest run has ended. */
  exited: Promise<unknown> = Promise.resolve();
  private child?: ChildProcess;

  constructor(private readonly spec: DaemonSpec) {
    super();
  }

  get name(): string {
    return this.spec.name;
  }

  get pid(): number | undefined {
    return this.child?.pid;
  }

  get running(): boolean {
    return this.child?.exitCode === null && this.child.signalCode === null;
  }

  /** Resolves once the program is ready, and rejects with its output if it exits first. */
  start(): Promise<void> {
    const { name, command, args, ready, options } = this.spec;
    const child = spawn(command, args, { stdio: ['ignore', 'pipe', 'pipe'], ...options });
    this.child = child;
    this.exited = new Promise((resolve) => child.once('exit', resolve).once('error', resolve));
    for (const input of [child.stdout, child.stderr]) {
      if (input) createInterface({ input }).on('line', (line) => this.emit('line', line));
    }

    const output: string[] = [];
    return new Promise((resolve, reject) => {
      const watch = (line: string): void => {
        output.push(line);
        if (!ready.test(line)) return;
        this.off('line', watch);
        resolve();
      };
      this.on('line', watch);
      child.on('error', (error) => output.push(error.message));
      child.once('close', () => {
        this.off('line', watch);
        reject(new StartupError(`${name} did not start:\n${output.join('\n')}`));
      });
    });
  }

  /** Asks the program to stop, and kills it if it takes too long. */
  async stop(): Promise<void> {
    const deadline = setTimeout(() => void this.kill(), STOP_DEADLINE_MS);
    this.child?.kill(this.spec.stopSignal ?? 'SIGTERM');
    this.resume();
    await this.exited;
    clearTimeout(deadline);
  }

  async kill(): Promise<void> {
    this.child?.kill('SIGKILL');
    await this.exited;
  }

  /** Freezes the process with its connections open, as a stalled machine would. */
  pause(): void {
    this.child?.kill('SIGSTOP');
  }

  resume(): void {
    this.child?.kill('SIGCONT');
  }
}
