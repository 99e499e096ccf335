import { z } from 'zod';

import { type Chunk, jsonObject, type PluginEvent, pluginEvent } from './chat.ts';
import { type Methods, nothing, type Service } from './contract.ts';
import { faultData } from './fault.ts';
import {
  actionParams,
  checkValves,
  modelList,
  pipeParams,
  toolParams,
  turnMethods,
  valveOptions,
} from './host.ts';
import type { PackedChunk } from './packed-chunk.ts';
import { description, hookName, metadataPatch, pluginBinding, turnContext } from './plugin.ts';

// Between the API and its workers. A worker's subject is the service's name, then its pool.

/** A chunk is checked where it leaves a provider or a plugin, and not again on each hop. */
export const packedChunks = z.custom<PackedChunk[]>(Array.isArray);

const fromPlugin = { plugin: z.string(), event: pluginEvent };

/** What a worker may ask of the API, about the session's own plugins and turn only. */
export const apiMethods = {
  ...turnMethods,
  event: { params: z.object(fromPlugin) },
  ask: { params: z.object(fromPlugin), result: z.unknown() },
  /** The worker's sandbox is off, which the audit must show. */
  unconfined: { params: nothing },
  source: { params: z.object({ hash: z.string() }), result: z.string() },
  lock: { params: z.object({ hash: z.string() }), result: z.string() },
} satisfies Methods;

/** Every worker that hosts plugins serves these. */
export const hostingMethods = {
  /** First in every session. Filters come in the order in which they run. */
  begin: {
    params: z.object({
      plugins: z.array(pluginBinding.extend({ hooks: z.array(hookName) })),
      turn: turnContext.nullable(),
    }),
  },
  metadata: { params: metadataPatch },
  checkValves,
  valveOptions,
  /** Loads a plugin of any type in a process that is then discarded. */
  describe: { params: nothing, result: description },
} satisfies Methods;

export const hookRun = z.object({
  plugin: z.string(),
  ms: z.number(),
  fault: faultData.optional(),
});
export type HookRun = z.infer<typeof hookRun>;

/** The chain stops at a fault that its filter's policy does not skip, and has no `output`. */
function chainResult<Output>(
  output: z.ZodType<Output>,
): z.ZodType<{ output?: Output; runs: HookRun[] }> {
  return z.object({ output: output.optional(), runs: z.array(hookRun) });
}

export const filterService = {
  name: 'filters',
  client: apiMethods,
  server: {
    ...hostingMethods,
    hook: {
      params: z.object({ hook: hookName, body: jsonObject }),
      result: chainResult(jsonObject),
      unhurried: true,
    },
    stream: { params: packedChunks, result: chainResult(packedChunks) },
  },
} satisfies Service;

/** What a model or a tool produces while it runs, in order. */
export const packedOutput = z.union([
  z.object({ chunks: packedChunks }),
  z.object({ event: pluginEvent }),
]);
export type PackedOutput = z.infer<typeof packedOutput>;
export type Output = { chunks: Chunk[] } | { event: PluginEvent };

export const toolService = {
  name: 'tools',
  client: apiMethods,
  server: {
    ...hostingMethods,
    tool: { params: toolParams, item: packedOutput, result: z.string() },
    action: { params: actionParams, item: packedOutput, result: z.unknown() },
    observe: { params: jsonObject, result: nothing },
  },
} satisfies Service;

/** Between jobs and the tool-runners. */
export const buildService = {
  name: 'builds',
  client: {},
  server: {
    /** Resolves and installs. Items are lines of progress. Null: the base set needs no addition. */
    build: {
      params: z.object({ requirements: z.array(z.string()) }),
      item: z.string(),
      result: z.string().nullable(),
    },
  },
} satisfies Service;

export const pipeService = {
  name: 'pipes',
  client: apiMethods,
  server: {
    ...hostingMethods,
    models: { params: nothing, result: modelList },
    pipe: { params: pipeParams, item: packedOutput, result: nothing },
  },
} satisfies Service;
