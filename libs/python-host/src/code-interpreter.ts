import { closeSync, openSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import type { Readable } from 'node:stream';

import type { EnvironmentCache } from '@penstock/installer';
import { log } from '@penstock/logging';
import {
  Fault,
  parsedJson,
  type Program,
  type ProgramOutcome,
  programOutcome,
} from '@penstock/protocol';
import { type Confined, type Exit, type Sandbox, textUpTo, withinTime } from '@penstock/sandbox';
import { MEGABYTE, type Settings, shippedPath } from '@penstock/settings';
import pLimit from 'p-limit';

import { prepareEnvironment } from './environment.ts';
import { hostIn } from './prepare-host.ts';

const RUNS_AT_ONCE = 4;
const MAX_WAITING = 64;
/** Of each of a program's streams, the model reads this much of the start, and of the end. */
const SHOWN_LENGTH = 10_000;

const report = programOutcome.omit({ stdout: true, stderr: true });

/** Passes a file's bytes to `write`. */
export type PourFile = (name: string, write: (bytes: Uint8Array) => void) => Promise<unknown>;

interface Parts {
  settings: Settings;
  sandbox: Sandbox;
  cache: EnvironmentCache;
}

/** Runs a model's Python. Each program has a sandbox and a folder of its own, and no network. */
export class CodeInterpreter {
  private readonly limit = pLimit(RUNS_AT_ONCE);

  constructor(private readonly parts: Parts) {}

  async run(program: Program, pour: PourFile, signal: AbortSignal): Promise<ProgramOutcome> {
    const { sandbox, cache } = this.parts;
    if (!sandbox.enforced) {
      throw new Fault(
        'forbidden',
        "A model's code never runs without the sandbox (PENSTOCK_SANDBOX).",
      );
    }
    if (this.limit.pendingCount >= MAX_WAITING) {
      throw new Fault('overloaded', 'Too many programs are waiting to run.');
    }
    return this.limit(async () => {
      const environment = await this.environment();
      return cache.withDraft(async (folder) => {
        signal.throwIfAborted();
        for (const name of program.files) await place(name, folder, pour);
        return this.supervise(this.launch(program, environment, folder), program, signal);
      });
    });
  }

  /** Built on first use, since most workers never need it. */
  private async environment(): Promise<string> {
    try {
      return (await prepareEnvironment(this.parts.settings, 'interpreter')).folder;
    } catch (error) {
      log.error({ reason: String(error) }, "Could not install the code interpreter's packages");
      throw new Fault(
        'build_failed',
        "The interpreter's packages cannot be installed. The worker's log says why.",
      );
    }
  }

  private launch({ memoryMb }: Program, environment: string, dataDir: string): Confined {
    const { settings, sandbox } = this.parts;
    const { command, readable } = hostIn(environment);
    return sandbox.launch({
      command,
      args: [
        '-I',
        '-u',
        '-X',
        'utf8',
        shippedPath('libs', 'python-host', 'python', 'run_program.py'),
      ],
      env: { MPLBACKEND: 'agg', OPENBLAS_NUM_THREADS: '1' },
      readable,
      dataDir,
      egress: [],
      limits: {
        memoryMb,
        processes: settings.PENSTOCK_PLUGIN_PROCESSES,
        diskMb: settings.PENSTOCK_PLUGIN_DISK_MB,
        cpuCores: settings.PENSTOCK_PLUGIN_CPU_CORES,
      },
    });
  }

  /** The program sends its files itself. The worker opens nothing that it may have left, such as a link. */
  private async supervise(
    running: Confined,
    program: Program,
    cancel: AbortSignal,
  ): Promise<ProgramOutcome> {
    const most = this.parts.settings.PENSTOCK_MAX_OUTPUT_MB;
    running.stdin.end(program.code);
    const { result, isOverdue } = await withinTime(running, program.timeoutSeconds, cancel, () =>
      Promise.all([
        textUpTo(most * MEGABYTE, running.channel, running.kill),
        endsOf(running.stdout),
        endsOf(running.stderr),
        running.exited,
      ]),
    );
    const [sent, stdout, stderr, exit] = result;
    if (sent === undefined) {
      throw new Fault(
        'limit_exceeded',
        `The program's files are over ${most} MB (PENSTOCK_MAX_OUTPUT_MB).`,
      );
    }
    const reported = report.safeParse(parsedJson(sent)).data;
    if (reported) return { stdout, stderr, ...reported };
    if (isOverdue)
      throw new Fault(
        'timeout',
        `The program ran for over ${program.timeoutSeconds} s (timeout_seconds).`,
      );
    throw faultOf(exit, program);
  }
}

/** Parts must be written in order, and none may be left waiting when the last has come. */
async function place(name: string, folder: string, pour: PourFile): Promise<void> {
  const file = openSync(path.join(folder, path.basename(name)), 'wx');
  try {
    await pour(name, (bytes) => writeFileSync(file, bytes));
  } finally {
    closeSync(file);
  }
}

async function endsOf(stream: Readable): Promise<string> {
  let [start, end, length] = ['', '', 0];
  for await (const piece of stream.setEncoding('utf8') as AsyncIterable<string>) {
    const room = SHOWN_LENGTH - start.length;
    start += piece.slice(0, room);
    end = (end + piece.slice(room)).slice(-SHOWN_LENGTH);
    length += piece.length;
  }
  const omitted = length - start.length - end.length;
  return omitted > 0 ? `${start}\n[${omitted} characters omitted]\n${end}` : start + end;
}

function faultOf({ limit, code, signal }: Exit, { memoryMb }: Program): Fault {
  if (!limit) return new Fault('plugin_crashed', `The program ended abruptly (${signal ?? code}).`);
  const which =
    limit === 'memory' ? `${memoryMb} MB of memory (memory_mb)` : `its limit on ${limit}`;
  return new Fault('limit_exceeded', `The program went over ${which}.`);
}
