import { readFile, writeFile } from 'node:fs/promises';
import { availableParallelism } from 'node:os';
import path from 'node:path';
import type { Readable } from 'node:stream';

import { IndexGateway, type IndexSettings } from '@penstock/package-index';
import { Fault } from '@penstock/protocol';
import type { Confined, Launch, Limit, Sandbox } from '@penstock/sandbox';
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
    const deadline = AbortSignal.timeout(Math.ceil(seconds * 1000));
    const signal = AbortSignal.any([deadline, this.closing.signal, run.signal ?? deadline]);
    signal.throwIfAborted();

    const child = this.launch(run, folder, gateway, transcript);
    const kill = (): void => child.kill();
    signal.addEventListener('abort', kill);
    child.stdin.end();
    child.channel.resume();
    const [output, exit] = await Promise.all([
      boundedText(child.stdout),
      child.exited,
      transcript.follow(child.stderr, (line) => gateway.explain(line)),
    ]).finally(() => signal.removeEventListener('abort', kill));

    if (deadline.aborted)
      throw failure(`It took over ${seconds} s (PENSTOCK_BUILD_TIMEOUT_SECONDS).`);
    signal.throwIfAborted();
    if (exit.code !== 0 || exit.limit) throw failure(exit.limit ? LIMITS[exit.limit] : '');
    if (output === undefined) throw failure('Its output is too large.');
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

/** All of a stream's text, or nothing if there is too much of it. */
async function boundedText(stream: Readable): Promise<string | undefined> {
  let text: string | undefined = '';
  for await (const piece of stream.setEncoding('utf8')) {
    text = text !== undefined && text.length < MAX_OUTPUT_BYTES ? text + String(piece) : undefined;
  }
  return text;
}
