import { once } from 'node:events';

import type { EnvironmentCache } from '@penstock/installer';
import { Fault } from '@penstock/protocol';
import { type Confined, type Sandbox, textUpTo, withinTime } from '@penstock/sandbox';
import { MEGABYTE, type Settings, shippedPath } from '@penstock/settings';
import pLimit from 'p-limit';

import { hostIn } from './prepare-host.ts';

const READS_AT_ONCE = 2;
const EXIT_UNREADABLE = 2;

export interface Document {
  /** Its name's extension, such as `pdf`. */
  format: string;
  /** Passes its bytes to `write`, and waits for each promise that comes back. */
  pour(write: (bytes: Uint8Array) => Promise<void> | void): Promise<unknown>;
}

interface Parts {
  environment: string;
  settings: Settings;
  sandbox: Sandbox;
  cache: EnvironmentCache;
}

/** Extracts the text of users' files. Each is parsed in a sandbox of its own, with no network. */
export class DocumentReader {
  private readonly limit = pLimit(READS_AT_ONCE);

  constructor(private readonly parts: Parts) {}

  read(document: Document, signal: AbortSignal): Promise<string> {
    return this.limit(() =>
      this.parts.cache.withDraft((folder) => this.supervise(document, folder, signal)),
    );
  }

  private async supervise(
    document: Document,
    folder: string,
    cancel: AbortSignal,
  ): Promise<string> {
    const { PENSTOCK_EXTRACTION_TIMEOUT_SECONDS: seconds, PENSTOCK_MAX_OUTPUT_MB: most } =
      this.parts.settings;
    cancel.throwIfAborted();
    const reader = this.launch(document.format, folder);
    const { result, isOverdue } = await withinTime(reader, seconds, cancel, () =>
      Promise.all([
        textUpTo(most * MEGABYTE, reader.stdout, reader.kill),
        reader.exited,
        feed(reader, document),
      ]),
    );
    const [text, exit] = result;

    if (text === undefined) throw beyond(`Its text is over ${most} MB (PENSTOCK_MAX_OUTPUT_MB).`);
    if (exit.code === 0) return text;
    if (exit.code === EXIT_UNREADABLE) throw new Fault('invalid_request', text);
    if (isOverdue)
      throw beyond(`Reading it took over ${seconds} s (PENSTOCK_EXTRACTION_TIMEOUT_SECONDS).`);
    if (exit.limit)
      throw beyond('Reading it took too much memory (PENSTOCK_EXTRACTION_MEMORY_MB).');
    throw new Fault('plugin_crashed', 'The program that reads it crashed.');
  }

  private launch(format: string, dataDir: string): Confined {
    const { environment, settings, sandbox } = this.parts;
    const { command, readable } = hostIn(environment);
    const script = shippedPath('libs', 'python-host', 'python', 'read_document.py');
    const limits = { memoryMb: settings.PENSTOCK_EXTRACTION_MEMORY_MB, processes: 1, diskMb: 64 };
    const args = ['-I', script, format];
    const reader = sandbox.launch({
      command,
      args,
      env: {},
      readable,
      dataDir,
      egress: [],
      limits,
    });
    reader.channel.resume();
    reader.stderr.resume();
    return reader;
  }
}

async function feed({ stdin, exited }: Confined, document: Document): Promise<void> {
  let drained: Promise<void> | undefined;
  await document.pour((bytes) => {
    if (stdin.write(bytes)) return undefined;
    const either = (): Promise<unknown> =>
      Promise.race([once(stdin, 'drain'), exited]).catch(() => {});
    return (drained ??= either().then(() => (drained = undefined)));
  });
  stdin.end();
}

function beyond(message: string): Fault {
  return new Fault('limit_exceeded', message);
}
