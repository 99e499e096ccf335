import { spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { chmodSync, cpSync, mkdtempSync, realpathSync } from 'node:fs';
import type { AddressInfo, Server } from 'node:net';
import { tmpdir } from 'node:os';
import path from 'node:path';
import { text } from 'node:stream/consumers';

import { readSettings, shippedPath } from '@penstock/settings';
import { afterAll, beforeAll, vi } from 'vitest';

import type { Lookup } from '../src/egress/names.ts';
import {
  type Confined,
  type Connection,
  type Exit,
  type Launch,
  prepareSandbox,
  type Sandbox,
} from '../src/index.ts';

vi.mock(import('@penstock/settings'), { spy: true });

export const LINUX = process.platform === 'linux';
export const KERNELS = [
  ["the kernel's Landlock", {}],
  ['Landlock ABI 1', { PENSTOCK_LANDLOCK_ABI: '1' }],
] as const;

const NOBODY = 65_534;
const LIMITS = { memoryMb: 256, processes: 8, diskMb: 64 };

export type Options = Partial<Omit<Launch, 'limits'>> & { limits?: Partial<Launch['limits']> };
export type Outcome = Exit & { stdout: string; stderr: string; connections: Connection[] };

let python = readSettings(process.env).PENSTOCK_PYTHON;

/** A folder of the test's own, removed after the file. */
export function scratch(): string {
  return mkdtempSync(path.join(root, 'scratch-'));
}
const root = realpathSync(mkdtempSync(path.join(tmpdir(), 'sandbox-test-')));
afterAll(() => void spawnSync('rm', ['-rf', root]));

/** Gives up root for the rest of the file, taking along the launcher, which may be under /root. */
export function dropRoot(): void {
  if (!LINUX || process.getuid?.() !== 0) return;
  cpSync(shippedPath('libs/sandbox/python'), `${root}/libs/sandbox/python`, { recursive: true });
  vi.mocked(shippedPath).mockImplementation((...segments) => path.join(root, ...segments));
  spawnSync('chown', ['-R', `${NOBODY}`, root]);
  chmodSync(root, 0o700);
  process.chdir(root);
  process.setgroups?.([]);
  process.setgid?.(NOBODY);
  process.setuid?.(NOBODY);
  if (spawnSync(python, ['-c', '']).status !== 0) python = '/usr/bin/python3';
  process.env.PATH = '/usr/local/bin:/usr/bin:/bin';
}

export function interpreter(): string {
  const find = 'import os, sys; print(os.path.realpath(sys.executable), end="")';
  return spawnSync(python, ['-c', find], { encoding: 'utf8' }).stdout;
}

export async function listen(server: Server): Promise<number> {
  await once(server.listen(0, '127.0.0.1').unref(), 'listening');
  return (server.address() as AddressInfo).port;
}

export class Bench {
  private constructor(
    readonly sandbox: Sandbox,
    private readonly python: string,
  ) {}

  static async open(
    environment: NodeJS.ProcessEnv = {},
    lookup: Lookup = async () => [],
  ): Promise<Bench> {
    const command = interpreter();
    return new Bench(await prepareSandbox(readSettings(environment), command, lookup), command);
  }

  /** Runs Python, given without the indentation of its first line. */
  start(source: string, options: Options = {}): Confined {
    const [, margin = ''] = /^\n( *)/.exec(source) ?? [];
    return this.sandbox.launch({
      command: this.python,
      args: ['-I', '-u', '-c', source.replaceAll(`\n${margin}`, '\n')],
      env: {},
      readable: [],
      dataDir: scratch(),
      egress: [],
      ...options,
      limits: { ...LIMITS, ...options.limits },
    });
  }

  async run(source: string, options: Options = {}): Promise<Outcome> {
    const connections: Connection[] = [];
    const child = this.start(source, {
      onConnection: (each) => connections.push(each),
      ...options,
    });
    const [exit, stdout, stderr] = await Promise.all([
      child.exited,
      text(child.stdout),
      text(child.stderr),
      text(child.channel),
    ]);
    return { ...exit, stdout: stdout.trim(), stderr, connections };
  }

  /** Runs statements, and gives "done" or the name of the error number that stopped them. */
  async attempt(statements: string, options: Options = {}): Promise<string> {
    const { stdout, stderr } = await this.run(
      `
      import ctypes, errno, fcntl, os, resource, signal, socket, subprocess, sys
      libc = ctypes.CDLL(None, use_errno=True)
      def c(result):
          if result < 0: raise OSError(ctypes.get_errno(), "")
      try:
          ${statements}
          print("done")
      except OSError as error:
          print(errno.errorcode[error.errno])`,
      options,
    );
    return stdout || stderr;
  }
}

export function useBench(
  environment: NodeJS.ProcessEnv | (() => NodeJS.ProcessEnv) = {},
  lookup?: Lookup,
): () => Bench {
  let bench: Bench;
  beforeAll(async () => {
    bench = await Bench.open(
      typeof environment === 'function' ? environment() : environment,
      lookup,
    );
    return () => bench.sandbox.close();
  });
  return () => bench;
}

export async function firstLine({ stdout }: Pick<Confined, 'stdout'>): Promise<string> {
  const [chunk] = (await once(stdout, 'data')) as [Buffer];
  return chunk.toString().trim();
}

export function isRunning(pid: number): boolean {
  const { stdout } = spawnSync('cat', [`/proc/${pid}/stat`], { encoding: 'utf8' });
  return /\) [^ZX]/.test(stdout);
}
