// For a plugin's own Vitest tests: `import { loadPlugin } from 'penstock/testing'`.
// It is used from outside this repository, so it imports none of its projects.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { createInterface } from 'node:readline';
import { fileURLToPath } from 'node:url';

const PENSTOCK = fileURLToPath(new URL('../../../tools/penstock.mjs', import.meta.url));

export interface CallOptions {
  /** The text of the last message, for a call that gives no whole body. */
  message?: string;
  valves?: object;
  userValves?: object;
  /** Fields of `__user__`. */
  user?: object;
  /** Such as `egress` or `env`. */
  policy?: object;
  /** For the plugin's questions, in order. Any further one gets false. */
  answers?: unknown[];
}

export interface LoadOptions extends CallOptions {
  /** The files of the tools that it may call in a chain. */
  with?: string[];
}

export interface Outcome {
  /** The text of a tool or a pipe, or what a hook returned. */
  result: unknown;
  events: { type: string; data?: unknown }[];
}

export interface TestPlugin {
  /** Rejects with the plugin's error. Calls share one process, and so the plugin's state. */
  call(entry: string, args?: object, options?: CallOptions): Promise<Outcome>;
  close(): Promise<void>;
}

/** Runs a plugin in the real sandbox until it is closed. The options are each call's defaults. */
export function loadPlugin(file: string, options: LoadOptions = {}): TestPlugin {
  const { with: others = [], ...defaults } = options;
  const command = process.env['PENSTOCK_COMMAND'] ?? PENSTOCK;
  const flags = [
    ...others.map((other) => `--with=${other}`),
    `--policy=${JSON.stringify(defaults.policy ?? {})}`,
  ];
  const child = spawn(command, ['plugin', 'run', '--stdin', ...flags, '--', file], {
    stdio: ['pipe', 'pipe', 'inherit'],
  });
  const closed = once(child, 'close');
  const lines = createInterface(child.stdout)[Symbol.asyncIterator]();
  // A command that has ended is reported by the call that gets no answer.
  child.stdin.on('error', () => {});

  return {
    async call(entry, args = {}, own = {}) {
      child.stdin.write(
        `${JSON.stringify({ ...defaults, ...own, entry, args: JSON.stringify(args) })}\n`,
      );
      const line = await lines.next();
      if (line.done)
        throw new Error(`penstock could not run ${file}. It said why on standard error.`);
      const { error, ...outcome } = JSON.parse(line.value) as Outcome & { error: string | null };
      if (error !== null) throw new Error(error);
      return outcome;
    },
    async close() {
      child.stdin.end();
      await closed;
    },
  };
}
