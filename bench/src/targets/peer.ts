import { mkdtemp, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import path from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';

import { Daemon } from '@penstock/local-cluster';

const START_DEADLINE_MS = 300_000;
const NEVER = /(?!)/;

export interface Launch {
  name: string;
  command: string;
  args: string[];
  env: Record<string, string>;
  /** Answers once the peer is ready. At a quiet log level, it does not say so itself. */
  health: string;
}

export interface Peer {
  daemon: Daemon;
  close: () => Promise<void>;
}

export function scratchFolder(): Promise<string> {
  return mkdtemp(path.join(tmpdir(), 'penstock-peer-'));
}

/** Runs another product in `folder`, which goes with it, and with none of the user's variables. */
export async function startPeer(folder: string, { env, health, ...spec }: Launch): Promise<Peer> {
  const options = { cwd: folder, env: { PATH: process.env['PATH'], HOME: folder, ...env } };
  const daemon = new Daemon({ ...spec, ready: NEVER, options });
  const close = async (): Promise<void> => {
    await daemon.stop();
    await rm(folder, { recursive: true, force: true });
  };
  const untilHealthy = async (): Promise<void> => {
    const deadline = Date.now() + START_DEADLINE_MS;
    while (!(await fetch(health).catch(() => undefined))?.ok) {
      if (Date.now() > deadline) throw new Error(`${spec.name} did not become ready.`);
      await sleep(250, undefined, { ref: false });
    }
  };
  try {
    await Promise.race([daemon.start(), untilHealthy()]);
  } catch (error) {
    await close();
    throw error;
  }
  return { daemon, close };
}
