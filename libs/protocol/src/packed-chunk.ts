import { type Chunk, textChunk } from './chat.ts';
import { epochSeconds } from './time.ts';

/** Penstock's own fields in each chunk or completion, whatever the provider put there. */
export function envelopeOf(id: string, model: unknown, object = 'chat.completion.chunk'): Envelope {
  return { id, object, created: epochSeconds(Date.now()), model };
}
export type Envelope = Record<'id' | 'object' | 'created' | 'model', unknown>;

/**
 * A chunk as it travels between processes: without its envelope, and as a string if it holds only
 * text. A filtered chunk is written and parsed five times, and a string costs far less.
 */
export type PackedChunk = string | Chunk;

/** May edit the chunk, since copying it would cost more than the envelope does. */
export function pack(chunk: Chunk): PackedChunk {
  const text = onlyText(chunk);
  if (text !== undefined) return text;
  chunk.id = chunk.object = chunk.created = chunk.model = undefined;
  return chunk;
}

export function unpack(packed: PackedChunk): Chunk {
  return typeof packed === 'string' ? textChunk(packed) : packed;
}

const IN_CHUNK = new Set(['id', 'object', 'created', 'model', 'choices']);
const IN_CHOICE = new Set(['index', 'delta', 'finish_reason']);
const IN_DELTA = new Set(['content']);

/** The text from which `unpack` would make the same chunk again, if there is one. */
export function onlyText(chunk: Partial<Chunk>): string | undefined {
  const choice = chunk.choices?.length === 1 ? chunk.choices[0] : undefined;
  const text = choice?.delta?.content;
  if (typeof text !== 'string' || choice!.index !== 0 || choice!.finish_reason != null) return;
  const isBare = hasOnly(IN_CHUNK, chunk) && hasOnly(IN_CHOICE, choice!);
  return isBare && hasOnly(IN_DELTA, choice!.delta) ? text : undefined;
}

function hasOnly(keys: Set<string>, fields: Record<string, unknown>): boolean {
  for (const key in fields) if (!keys.has(key) && fields[key] !== undefined) return false;
  return true;
}
