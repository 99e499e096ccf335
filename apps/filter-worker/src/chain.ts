import type { HostedPlugin } from '@penstock/plugin-runtime';
import {
  chatRequest,
  chunk,
  compiled,
  Fault,
  type FaultData,
  type HookName,
  type HookRun,
  type hostMethods,
  type JsonObject,
  pack,
  type PackedChunk,
  transcript,
} from '@penstock/protocol';
import type { ResultOf } from '@penstock/rpc';
import { z } from 'zod';

interface Step<Value> {
  output: Value;
  fault?: FaultData;
}

interface ChainResult<Value> {
  output?: Value;
  runs: HookRun[];
}

/** How one kind of hook is called, and how its reply is read. */
interface Hook<Value, Reply> {
  name: HookName;
  call(filter: HostedPlugin, input: Value): Promise<Reply>;
  read(reply: Reply, filter: HostedPlugin): Step<Value>;
}

const STREAM: Hook<PackedChunk[], ResultOf<typeof hostMethods.stream>> = {
  name: 'stream',
  call: (filter, chunks) => filter.call('stream', chunks),
  read: ({ chunks, fault }, filter) => ({
    output: chunks.map(usableChunk),
    fault: fault && filter.scrubFault(fault),
  }),
};

/** One turn's filters. Each passes its result to the next without a trip back to the API. */
export class Chain {
  /** A filter that has hung once is not waited for again, chunk after chunk. */
  private readonly hung = new Map<HostedPlugin, Fault>();

  constructor(private readonly filters: { plugins: HostedPlugin[] }) {}

  hook(hook: HookName, input: JsonObject): Promise<ChainResult<JsonObject>> {
    const shape = hook === 'outlet' ? transcript : chatRequest;
    return this.run<JsonObject, JsonObject>(input, {
      name: hook,
      call: (filter, body) => filter.call('hook', { hook, body }),
      read: (body) => ({ output: usable(hook, shape, body) }),
    });
  }

  stream(input: PackedChunk[]): Promise<ChainResult<PackedChunk[]>> {
    return this.run(input, STREAM);
  }

  private async run<Value, Reply>(
    input: Value,
    hook: Hook<Value, Reply>,
  ): Promise<ChainResult<Value>> {
    const result: ChainResult<Value> = { output: input, runs: [] };
    for (const filter of this.filters.plugins) {
      if (result.output === undefined) break;
      if (!filter.binding.hooks.includes(hook.name)) continue;
      const start = performance.now();
      let step: Step<Value>;
      try {
        if (this.hung.has(filter)) throw this.hung.get(filter);
        step = hook.read(await hook.call(filter, result.output), filter);
      } catch (error) {
        step = { output: result.output, fault: Fault.from(error).data };
      }
      this.record(result, filter, step, performance.now() - start);
    }
    return result;
  }

  private record<Value>(
    result: ChainResult<Value>,
    filter: HostedPlugin,
    { output, fault }: Step<Value>,
    ms: number,
  ): void {
    const { id, policy } = filter.binding;
    result.runs.push({ plugin: id, ms: Math.round(ms * 100) / 100, fault });
    if (fault?.code === 'timeout') this.hung.set(filter, Fault.of(fault));
    const stops = fault && (policy.on_error === 'block' || fault.code === 'cancelled');
    result.output = stops ? undefined : output;
  }
}

function usableChunk(given: unknown): PackedChunk {
  return typeof given === 'string' ? given : pack(usable('stream', chunk, given));
}

function usable<Value>(hook: HookName, shape: z.ZodType<Value>, result: unknown): Value {
  const { data, error } = compiled(shape).safeParse(result);
  if (!error) return data;
  throw new Fault('plugin_error', `\`${hook}\` gave an unusable result. ${z.prettifyError(error)}`);
}
