import { spawn } from 'node:child_process';
import { mkdtempSync } from 'node:fs';
import { rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import path from 'node:path';
import type { Duplex } from 'node:stream';

import { log } from '@penstock/logging';

import type { Confined, Exit, Launch, Sandbox } from './contract.ts';
import { killGroup } from './limits/processes.ts';
import { makeWorkspace } from './workspace.ts';

const CANNOT_RUN = 127;

/** `PENSTOCK_SANDBOX=off`: the same folders and streams, with all of the worker's rights. */
export class Unconfined implements Sandbox {
  readonly enforced = false;
  private readonly folder = mkdtempSync(path.join(tmpdir(), 'penstock-'));
  private readonly running = new Set<Confined>();

  /** `network` holds the proxy and certificate variables, which commands must follow themselves. */
  constructor(private readonly network: NodeJS.ProcessEnv) {}

  launch(request: Launch): Confined {
    const { data, temporary, env } = makeWorkspace(request, this.folder);
    const child = spawn(request.command, request.args, {
      cwd: data,
      env: { ...this.network, ...env },
      stdio: ['pipe', 'pipe', 'pipe', 'pipe'],
      detached: true,
    });
    const { stdin, stdout, stderr, pid } = child;
    const channel = child.stdio[3] as Duplex;
    for (const stream of [stdin, stdout, stderr, channel]) stream.on('error', () => {});

    const kill = (): void => {
      if (pid && this.running.has(launched)) killGroup(pid);
    };
    const exited = new Promise<Exit>((resolve) => {
      child.on('exit', (code, signal) => resolve({ code, signal }));
      child.on('error', (error) => {
        stderr.unshift(`Cannot start ${request.command}: ${error.message}\n`);
        resolve({ code: CANNOT_RUN, signal: null });
      });
    }).finally(async () => {
      kill();
      this.running.delete(launched);
      await remove(temporary);
    });
    const launched = { channel, stdin, stdout, stderr, exited, kill };
    this.running.add(launched);
    return launched;
  }

  async close(): Promise<void> {
    for (const each of this.running) each.kill();
    await Promise.all([...this.running].map(({ exited }) => exited));
    await remove(this.folder);
  }
}

async function remove(folder: string): Promise<void> {
  await rm(folder, { recursive: true, force: true }).catch((error: unknown) => {
    log.warn({ err: error, folder }, 'A temporary folder could not be removed');
  });
}
