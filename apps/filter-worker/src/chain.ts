import type { HostedPlugin } from '@penstock/plugin-runtime';
import {
  chatRequest,
  chunk,
  compiled,
  Fault,
  type FaultData,
  type HookName,
  type HookRun,
  type JsonObject,
  pack,
  type PackedChunk,
  transcript,
} from '@penstock/protocol';
import { z } from 'zod';

interface Step<Value> {
  output: Value;
  fault?: FaultData;
}

interface ChainResult<Value> {
  output?: Value;
  runs: HookRun[];
}

/** One turn's filters. Each passes its result to the next without a trip back to the API. */
export class Chain {
  /** A filter that has hung once is not waited for again, chunk after chunk. */
  private readonly hung = new Map<HostedPlugin, FaultData>();

  constructor(private readonly filters: { plugins: HostedPlugin[] }) {}

  hook(hook: HookName, input: JsonObject): Promise<ChainResult<JsonObject>> {
    const shape = hook === 'outlet' ? transcript : chatRequest;
    return this.run(hook, input, async (filter, body) => ({
      output: usable(hook, shape, await filter.call('hook', { hook, body })),
    }));
  }

  stream(input: PackedChunk[]): Promise<ChainResult<PackedChunk[]>> {
    return this.run('stream', input, streamThrough);
  }

  private async run<Value>(
    hook: HookName,
    input: Value,
    apply: (filter: HostedPlugin, value: Value) => Promise<Step<Value>>,
  ): Promise<ChainResult<Value>> {
    const runs: HookRun[] = [];
    let output = input;
    for (const filter of this.filters.plugins) {
      const { id, hooks, policy } = filter.binding;
      if (!hooks.includes(hook)) continue;
      const start = performance.now();
      const step: Step<Value> = this.hung.has(filter)
        ? { output, fault: this.hung.get(filter) }
        : await apply(filter, output).catch((error) => ({ output, fault: Fault.from(error).data }));
      runs.push({
        plugin: id,
        ms: Math.round((performance.now() - start) * 100) / 100,
        fault: step.fault,
      });

      const { fault } = step;
      if (fault?.code === 'timeout') this.hung.set(filter, fault);
      if (fault && (policy.on_error === 'block' || fault.code === 'cancelled')) return { runs };
      output = step.output;
    }
    return { output, runs };
  }
}

async function streamThrough(
  filter: HostedPlugin,
  batch: PackedChunk[],
): Promise<Step<PackedChunk[]>> {
  const result = await filter.call('stream', batch);
  const fault = result.fault && filter.scrubFault(result.fault);
  const output = result.chunks.map((given) =>
    typeof given === 'string' ? given : pack(usable('stream', chunk, given)),
  );
  return { output, fault };
}

function usable<Value>(hook: HookName, shape: z.ZodType<Value>, result: unknown): Value {
  const { data, error } = compiled(shape).safeParse(result);
  if (!error) return data;
  throw new Fault('plugin_error', `\`${hook}\` gave an unusable result. ${z.prettifyError(error)}`);
}
