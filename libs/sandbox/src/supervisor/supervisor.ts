import { type ChildProcessWithoutNullStreams, spawn } from 'node:child_process';
import { mkdtemp, realpath, rm, writeFile } from 'node:fs/promises';
import { connect, type Socket } from 'node:net';
import { constants, tmpdir } from 'node:os';
import path from 'node:path';
import { createInterface } from 'node:readline';

import { log } from '@penstock/logging';
import { shippedPath } from '@penstock/settings';

import { filters, type Profile } from '../confinement/system-calls.ts';
import type { Exit } from '../contract.ts';
import { type Order, type Question, type Report, report, type Verdict } from './messages.ts';
import { newTicket } from './ticket.ts';

interface Ward {
  started(group: number): void;
  asked(question: Question): Verdict;
  exited(exit: Exit): void;
  /** The supervisor died, and left the killing to the worker. */
  orphaned(): void;
}

const SIGNALS = Object.entries(constants.signals) as [NodeJS.Signals, number][];

/** The worker's end of the one Python process that starts, holds and reaps its sandboxes. */
export class Supervisor {
  abi = 0;
  interpreter = '';
  installation = '';
  certificateFile?: string;
  running = true;
  /** Says why. */
  readonly ended: Promise<string>;
  private readonly child: ChildProcessWithoutNullStreams;
  private readonly door: string;
  private readonly wards = new Map<number, Ward>();
  private readonly profiles = new Set<Profile>();
  private adopted = 0;
  private onReady = (): void => {};

  /** `folder` is private to the worker, holds the temporary folders, and goes with the process. */
  private constructor(
    python: string,
    readonly folder: string,
  ) {
    this.door = path.join(folder, 'door');
    const args = ['-I', '-S', '-B', shippedPath('libs', 'sandbox', 'python'), folder, this.door];
    // In a session of its own, it survives a signal to the worker's group and can clean up.
    this.child = spawn(python, args, { env: { PATH: process.env.PATH }, detached: true });
    this.child.stdin.on('error', () => {});
    createInterface(this.child.stdout).on('line', (line) => {
      this.receive(report.parse(JSON.parse(line)));
    });
    this.ended = this.outlive();
  }

  static async start(python: string, highestAbi = Infinity, trusted?: string): Promise<Supervisor> {
    const folder = await realpath(await mkdtemp(path.join(tmpdir(), 'penstock-')));
    const supervisor = new Supervisor(python, folder);
    await new Promise<void>((resolve, reject) => {
      supervisor.onReady = resolve;
      void supervisor.ended.then((why) => reject(new Error(why)));
    });
    supervisor.abi = Math.min(supervisor.abi, highestAbi);
    if (supervisor.abi < 1) {
      await supervisor.stop();
      throw new Error('Landlock is not available');
    }
    if (trusted) await writeFile((supervisor.certificateFile = `${folder}/trusted.pem`), trusted);
    return supervisor;
  }

  /** Has the filters compiled, when a launch first names them. */
  profileFor(profile: Profile): Profile {
    if (!this.profiles.has(profile))
      this.send({ type: 'filters', profile, ...filters(this.abi, profile) });
    this.profiles.add(profile);
    return profile;
  }

  adopt(ward: Ward): number {
    this.wards.set(++this.adopted, ward);
    return this.adopted;
  }

  /** The other end of the socket becomes one of a sandbox's descriptors. */
  openStream(): { socket: Socket; ticket: Promise<string> } {
    const socket = connect(this.door).on('error', () => {});
    const ticket = newTicket();
    return { socket, ticket: new Promise((sent) => socket.write(ticket, () => sent(ticket))) };
  }

  send(order: Order): void {
    this.child.stdin.write(`${JSON.stringify(order)}\n`);
  }

  async stop(): Promise<void> {
    this.running = false;
    this.child.stdin.end();
    await this.ended;
  }

  private receive(message: Report): void {
    if (message.type === 'ready') {
      ({ abi: this.abi, interpreter: this.interpreter, installation: this.installation } = message);
      return this.onReady();
    }
    const { sandbox } = message;
    const ward = this.wards.get(sandbox)!;
    switch (message.type) {
      case 'started':
        return ward.started(message.pid);
      case 'question':
        return this.send({
          type: 'answer',
          sandbox,
          question: message.question,
          ...ward.asked(message),
        });
      case 'exited': {
        this.wards.delete(sandbox);
        const signal = SIGNALS.find(([, number]) => number === -message.code)?.[0] ?? null;
        return ward.exited({ code: message.code < 0 ? null : message.code, signal });
      }
    }
  }

  private async outlive(): Promise<string> {
    let why = '';
    this.child.stderr.on('data', (chunk: Buffer) => (why += chunk.toString()));
    this.child.on('error', (error) => (why += error.message));
    const code = await new Promise((resolve) => this.child.on('close', resolve));
    if (this.running && this.abi) log.error({ why }, 'The sandbox supervisor ended');
    this.running = false;
    for (const ward of this.wards.values()) {
      if (code !== 0) ward.orphaned();
      ward.exited({ code: null, signal: 'SIGKILL' });
    }
    await rm(this.folder, { recursive: true, force: true }).catch(() => {});
    return why.trim() || 'the supervisor ended';
  }
}
