import { readFile, writeFile } from 'node:fs/promises';
import { availableParallelism } from 'node:os';
import path from 'node:path';

import { IndexGateway, type IndexSettings } from '@penstock/package-index';
import { Fault } from '@penstock/protocol';
import {
  type Confined,
  type Launch,
  type Limit,
  type Sandbox,
  textUpTo,
  withinTime,
} from '@penstock/sandbox';
import { MEGABYTE, type Settings } from '@penstock/settings';
import pLimit from 'p-limit';

import type { EnvironmentCache } from './environment-cache.ts';
import type { BuildStep } from './toolchain.ts';
import { Transcript } from './transcript.ts';

const RUNS_AT_ONCE = 2;
const MAX_OUTPUT_BYTES = 4 * MEGABYTE;
/** An installer starts a thread or a process for each core, and some compilers do the same. */
export const BUILD_CORES = Math.min(availableParallelism(), 4);
const MAX_PROCESSES = 128;

const LIMITS: Record<Limit, string> = {
  memory: 'It used too much memory (PENSTOCK_BUILD_MEMORY_MB).',
  disk: 'It wrote too much (PENSTOCK_BUILD_DISK_MB).',
  processes: `It started over ${MAX_PROCESSES} processes.`,
  cpu: 'It used too much processor time.',
};
const STOPPING = new Fault('worker_lost', 'The worker stopped during the build.');

/** A package manager, and where its packages come from. */
export interface Installer {
  /** Read for each build, since asking an installer for its default takes a moment. */
  index: () => IndexSettings;
  /** `folder` is the run's own, and is removed after it. */
  command(
    args: string[],
    folder: string,
    gateway: IndexGateway,
  ): Pick<Launch, 'command' | 'args' | 'env' | 'readable'>;
}

interface Run extends BuildStep {
  args: string[];
  /** Put in its working folder, by name. */
  files: Record<string, string>;
  writable?: string[];
  /** Read in place of its output. Only for a run with no scripts, which could make it a link. */
  resultFile?: string;
  /** The fault's message if it fails. */
  failure: string;
}

interface Parts {
  installer: Installer;
  settings: Settings;
  sandbox: Sandbox;
  cache: EnvironmentCache;
}

/**
 * Runs an installer on a plugin's behalf. Even resolving can run a package's build script, so each
 * run is confined, starts with an empty cache, holds no credentials, and reaches only its gateway.
 */
export class ConfinedInstaller {
  private readonly limit = pLimit(RUNS_AT_ONCE);
  private readonly closing = new AbortController();

  constructor(private readonly parts: Parts) {}

  /** Resolves with its standard output. */
  run(run: Run): Promise<string> {
    if (this.limit.activeCount >= RUNS_AT_ONCE) run.report('Waiting for other builds to end');
    return this.limit(() =>
      this.parts.cache.withDraft(async (folder) => {
        for (const [name, text] of Object.entries(run.files)) {
          await writeFile(path.join(folder, name), text);
        }
        const transcript = new Transcript(run.report);
        const { index } = this.parts.installer;
        const gateway = await IndexGateway.open(index(), (problem) => transcript.add(problem));
        return this.supervise(run, folder, gateway, transcript).finally(() => gateway.close());
      }),
    );
  }

  close(): void {
    this.closing.abort(STOPPING);
  }

  private async supervise(
    run: Run,
    folder: string,
    gateway: IndexGateway,
    transcript: Transcript,
  ): Promise<string> {
    const failure = (reason: string): Fault =>
      new Fault('build_failed', `${run.failure} ${reason}`.trim(), {
        traceback: transcript.ending,
      });
    const seconds = this.parts.settings.PENSTOCK_BUILD_TIMEOUT_SECONDS;
    const cancel = AbortSignal.any([this.closing.signal, ...(run.signal ? [run.signal] : [])]);
    cancel.throwIfAborted();

    const child = this.launch(run, folder, gateway, transcript);
    child.stdin.end();
    child.channel.resume();
    const { result, isOverdue } = await withinTime(child, seconds, cancel, () =>
      Promise.all([
        textUpTo(MAX_OUTPUT_BYTES, child.stdout, child.kill),
        child.exited,
        transcript.follow(child.stderr, (line) => gateway.explain(line)),
      ]),
    );

    const [output, exit] = result;
    if (isOverdue) throw failure(`It took over ${seconds} s (PENSTOCK_BUILD_TIMEOUT_SECONDS).`);
    cancel.throwIfAborted();
    if (output === undefined) throw failure('Its output is too large.');
    if (exit.code !== 0 || exit.limit) throw failure(exit.limit ? LIMITS[exit.limit] : '');
    return run.resultFile ? readFile(path.join(folder, run.resultFile), 'utf8') : output;
  }

  private launch(
    run: Run,
    folder: string,
    gateway: IndexGateway,
    transcript: Transcript,
  ): Confined {
    const { installer, settings, sandbox } = this.parts;
    const command = installer.command(run.args, folder, gateway);
    return sandbox.launch({
      ...command,
      // The gateway is on this machine, even where the sandbox is off and hands on a proxy.
      env: { ...command.env, no_proxy: '127.0.0.1' },
      dataDir: folder,
      writable: run.writable,
      egress: [gateway.address],
      limits: {
        memoryMb: settings.PENSTOCK_BUILD_MEMORY_MB,
        diskMb: settings.PENSTOCK_BUILD_DISK_MB,
        processes: MAX_PROCESSES,
        cpuCores: BUILD_CORES,
      },
      onConnection({ allowed, host, port }) {
        if (!allowed) transcript.add(`Denied ${host}:${port}: a build reaches only the index.`);
      },
    });
  }
}
