import type { Socket } from 'node:net';

import { log } from '@penstock/logging';
import { certificateVariables } from '@penstock/outbound';
import { MEGABYTE } from '@penstock/settings';

import { landlockRules } from './confinement/files.ts';
import type { Confined, Exit, Launch, Limit } from './contract.ts';
import type { Egress } from './egress/egress.ts';
import { RESOLVER_VARIABLES } from './egress/names.ts';
import { Allowance, PRIORITY } from './limits/allowance.ts';
import { folderBytes } from './limits/disk.ts';
import { killGroup } from './limits/processes.ts';
import type { Watchdog } from './limits/watchdog.ts';
import { judge } from './questions.ts';
import { type Question, refuse, type Signal, type Verdict } from './supervisor/messages.ts';
import type { Supervisor } from './supervisor/supervisor.ts';
import { makeWorkspace, type Workspace } from './workspace.ts';

interface Parts {
  supervisor: Supervisor;
  watchdog: Watchdog;
  egress: Egress;
}

/** One command and its descendants, which form one process group and cannot leave it. */
export class ConfinedProcess implements Confined {
  readonly stdin: Socket;
  readonly stdout: Socket;
  readonly stderr: Socket;
  readonly channel: Socket;
  readonly exited: Promise<Exit>;
  private readonly workspace: Workspace;
  private readonly launched: Promise<void>;
  private readonly id: number;
  private allowance?: Allowance;
  private bytesAtStart = 0;
  private limit?: Limit;

  constructor(
    private readonly request: Launch,
    private readonly parts: Parts,
  ) {
    const { supervisor } = parts;
    this.workspace = makeWorkspace(request, supervisor.folder);
    const open = (): ReturnType<Supervisor['openStream']> => supervisor.openStream();
    const streams = [open(), open(), open(), open()] as const;
    this.stdin = streams[0].socket.resume();
    this.stdout = streams[1].socket;
    this.stderr = streams[2].socket;
    this.channel = streams[3].socket;

    let settle!: (exit: Exit) => void;
    this.exited = new Promise((resolve) => (settle = resolve));
    this.id = supervisor.adopt({
      started: (group) => this.watch(group),
      asked: (question) => this.answer(question),
      exited: (exit) => settle(this.finish(exit)),
      orphaned: () => this.allowance && killGroup(this.allowance.group),
    });
    this.launched = this.launch(streams.map(({ ticket }) => ticket));
  }

  readonly kill = (): void => this.signal('SIGKILL');

  private async launch(tickets: Promise<string>[]): Promise<void> {
    const { command, args, readable, limits, gpu } = this.request;
    const { data, temporary, writable, env } = this.workspace;
    const { supervisor } = this.parts;
    const { abi, certificateFile } = supervisor;
    const trusted = certificateFile ? [certificateFile] : [];
    this.bytesAtStart = await folderBytes(writable, 16 * limits.diskMb * MEGABYTE);
    supervisor.send({
      type: 'launch',
      sandbox: this.id,
      argv: [command, ...args],
      env: { ...certificateVariables(certificateFile), ...env, ...RESOLVER_VARIABLES },
      cwd: data,
      temporary,
      streams: await Promise.all(tickets),
      landlock: landlockRules(abi, [...readable, ...trusted], writable, gpu),
      profile: supervisor.profileFor(gpu ? 'gpu' : 'plain'),
      rlimits: Allowance.kernelLimits(limits, this.bytesAtStart, gpu !== undefined),
      ...PRIORITY,
    });
  }

  private watch(group: number): void {
    const disk = { folders: this.workspace.writable, bytesAtStart: this.bytesAtStart };
    this.allowance = new Allowance(group, this.request.limits, disk, {
      pause: () => this.signal('SIGSTOP'),
      resume: () => this.signal('SIGCONT'),
      kill: (limit) => {
        this.limit ??= limit;
        this.kill();
      },
    });
    this.parts.watchdog.add(this.allowance);
  }

  private answer(question: Question): Verdict {
    const { allowance, workspace, parts } = this;
    const hasGpu = this.request.gpu !== undefined;
    const began = performance.now();
    try {
      return judge(question, { allowance: allowance!, egress: parts.egress, hasGpu, ...workspace });
    } catch (error) {
      log.error({ err: error, call: question.call }, 'A sandbox call could not be judged');
      return refuse('EPERM');
    } finally {
      allowance?.chargeForQuestion(performance.now() - began);
    }
  }

  private signal(signal: Signal): void {
    const order = { type: 'signal', sandbox: this.id, signal } as const;
    void this.launched.then(() => this.parts.supervisor.send(order));
  }

  private finish(exit: Exit): Exit {
    if (this.allowance) this.parts.watchdog.remove(this.allowance);
    this.parts.egress.close();
    return this.limit ? { ...exit, limit: this.limit } : exit;
  }
}
