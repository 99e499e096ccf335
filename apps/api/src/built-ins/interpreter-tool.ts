import path from 'node:path';

import type { File } from '@penstock/db';
import { Fault, interpreterService, type ProgramOutcome } from '@penstock/protocol';
import { MEGABYTE, type Settings } from '@penstock/settings';
import { z } from 'zod';

import type { ChatFiles } from '../chats/chat-files.ts';
import { keepFiles } from '../chats/made-files.ts';
import { type Files, type Uploads } from '../files/index.ts';
import { type BuiltInTool, type Call, tool } from './built-in-tool.ts';

/** A name is at most 255 bytes, and must leave room for a number. */
const MAX_NAME_BYTES = 240;

const DESCRIPTION = [
  'Run Python in a sandbox, to calculate, analyse data or draw charts.',
  'It has pandas, numpy, matplotlib and openpyxl, and no network.',
  "The chat's files are in the working directory, under their own names.",
  'Variables do not last from one call to the next, but the files that you write there do.',
  'Figures and new files are given to the user; link to them by their `url`.',
].join(' ');

const WITHHELD = 'Discarded: a filter checks your answers, and cannot check files. Answer in text.';

interface Parts {
  files: Files;
  uploads: Uploads;
  chatFiles: ChatFiles;
  settings: Settings;
}

type Input = Omit<File, 'text'>;

export function interpreterTool(parts: Parts): BuiltInTool {
  return tool(
    'execute_code',
    DESCRIPTION,
    { code: z.string().min(1).max(1_000_000) },
    async ({ code }, call) => {
      const inputs = await inputsOf(parts.files, call);
      refuseOversized([...inputs.values()], parts.settings);
      const { files, failed, ...output } = await run(code, inputs, parts.files, call);
      // A program's files are the model's own words, and no outlet can read them.
      const withholds = call.sessions.scope.root.isHeld && files.length > 0;
      const made = withholds ? WITHHELD : await keepFiles(files, parts, call);
      call.detail.file_ids = [...inputs.values()].map(({ id }) => id);
      call.detail.raised = failed;
      return { status: failed ? 'error' : 'success', ...output, files: made };
    },
  );
}

/** By the name that each has in the sandbox. Of two with one name, the later keeps it. */
async function inputsOf(files: Files, { caller, sessions }: Call): Promise<Map<string, Input>> {
  const { fileIds, withheldFileIds } = sessions.scope;
  const inputs = new Map<string, Input>();
  for (const file of await files.listReadable(
    caller,
    [...fileIds].filter((id) => !withheldFileIds.includes(id)),
  )) {
    const { name, ext } = path.parse(file.name);
    const isUsable = Buffer.byteLength(file.name) <= MAX_NAME_BYTES && !/^\.\.?$/.test(file.name);
    const [stem, ending] = isUsable ? [name, ext] : ['file', ext.slice(0, 10).replace(/^\.$/, '')];
    let free = stem + ending;
    for (let copy = 2; inputs.has(free); copy++) free = `${stem} (${copy})${ending}`;
    inputs.set(free, file);
  }
  return inputs;
}

function refuseOversized(inputs: Input[], { PENSTOCK_PLUGIN_DISK_MB: limit }: Settings): void {
  if (inputs.reduce((sum, { size }) => sum + size, 0) <= limit * MEGABYTE) return;
  throw new Fault(
    'limit_exceeded',
    `The chat's files are over ${limit} MB (PENSTOCK_PLUGIN_DISK_MB).`,
  );
}

function run(
  code: string,
  inputs: Map<string, Input>,
  files: Files,
  call: Call,
): Promise<ProgramOutcome> {
  const { sessions, policy, signal } = call;
  const session = sessions.open(interpreterService, policy.pool, {
    bytes: ({ name }, served) => files.pour(inputs.get(name)!, served),
  });
  const limits = { timeoutSeconds: policy.timeout_seconds, memoryMb: policy.memory_mb };
  return session
    .call('run', { code, files: [...inputs.keys()], ...limits }, { signal })
    .finally(() => session.close());
}
