import {
  type FaultData,
  type HookName,
  isObject,
  type JsonObject,
  onlyText,
  type PackedChunk,
  unpack,
} from '@penstock/protocol';
import type { Served } from '@penstock/rpc';
import type { Chunk, Context } from '@penstock/sdk';

import { asJson, unusable } from '../values.ts';
import type { Turn } from './turn.ts';

type Hooks = Partial<Record<HookName, (body: JsonObject, context: Context) => unknown>>;

export function runHook(
  turn: Turn,
  { hook, body }: { hook: HookName; body: JsonObject },
  call: Served,
): Promise<JsonObject> {
  const filter = turn.plugin.as('filter') as Hooks;
  return turn.withContext(call, async (context) => {
    if (hook === 'inlet') body['metadata'] = context.metadata;
    const result = (await filter[hook]?.(body, context)) ?? body;
    if (!isObject(result)) throw unusable(hook, result, 'an object');
    if (hook !== 'inlet') return asJson(result);
    const { metadata, ...request } = result;
    if (isObject(metadata)) Object.assign(context.metadata, metadata);
    return asJson(request);
  });
}

export function runStream(
  turn: Turn,
  batch: unknown[],
  call: Served,
): Promise<{ chunks: unknown[]; fault?: FaultData }> {
  const filter = turn.plugin.as('filter');
  return turn.withContext(call, async (context) => {
    const chunks: unknown[] = [];
    let fault: FaultData | undefined;
    for (const original of batch as PackedChunk[]) {
      try {
        // A hook may edit a chunk and then throw.
        const copy = typeof original === 'string' ? unpack(original) : asJson(original);
        const chunk = Object.assign(copy, turn.envelope) as Chunk;
        const result = await filter.stream?.(chunk, context);
        chunks.push(...chunksIn(result === undefined ? chunk : result));
      } catch (error) {
        call.signal.throwIfAborted();
        chunks.push(original);
        // Hooks that read `choices[0]` are common, and trip on the chunk that carries only usage.
        const isExpected = error instanceof TypeError && !unpack(original).choices?.length;
        if (!isExpected) fault ??= turn.plugin.source.faultOf(error).data;
      }
    }
    return { chunks, fault };
  });
}

function chunksIn(result: unknown): unknown[] {
  const chunks = [result ?? []].flat();
  for (const chunk of chunks) if (!isObject(chunk)) throw unusable('stream', chunk, 'a chunk');
  return (chunks as JsonObject[]).map((chunk) => onlyText(chunk) ?? asJson(chunk));
}
