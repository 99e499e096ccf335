import { z } from 'zod';

// Every object here is loose: fields that Penstock does not know pass through untouched.

export const jsonObject = z.record(z.string(), z.unknown());
export type JsonObject = z.infer<typeof jsonObject>;

export const message = z.looseObject({
  role: z.string(),
  content: z.union([z.string(), z.array(z.looseObject({ type: z.string() }))]).nullish(),
});
export type Message = z.infer<typeof message>;

/** A message's text, whether its content is a string or a list of parts. */
export function textOf(message: Message | undefined): string {
  const content = message?.content ?? '';
  if (typeof content === 'string') return content;
  return content.flatMap(({ text }) => (typeof text === 'string' ? text : [])).join('\n');
}

export const toolSpec = z.object({
  name: z.string(),
  description: z.string(),
  parameters: jsonObject,
});
export type ToolSpec = z.infer<typeof toolSpec>;

const namedTool = z.looseObject({ name: z.string() });

/** OpenAI's chat request, with Open WebUI's additions. */
export const chatRequest = z.looseObject({
  model: z.string().min(1).max(512),
  messages: z.array(message).min(1),
  stream: z.boolean().nullish(),
  stream_options: z.looseObject({ include_usage: z.boolean().nullish() }).nullish(),
  n: z.int().min(1).max(128).nullish(),
  tools: z
    .array(z.looseObject({ function: namedTool.optional(), custom: namedTool.optional() }))
    .nullish(),
  tool_ids: z.array(z.string().max(512)).nullish(),
  filter_ids: z.array(z.string()).nullish(),
  include_events: z.boolean().nullish(),
  include_changes: z.boolean().nullish(),
  params: z
    .looseObject({ function_calling: z.enum(['native', 'default', 'legacy']).nullish() })
    .nullish(),
  metadata: jsonObject.nullish(),
  files: z.array(z.unknown()).nullish(),
  features: jsonObject.nullish(),
  variables: jsonObject.nullish(),
  chat_id: z.string().nullish(),
  session_id: z.string().nullish(),
  id: z.string().nullish(),
});
export type ChatRequest = z.infer<typeof chatRequest>;

export function isSaved(chatId: string | null | undefined): chatId is string {
  return Boolean(chatId) && !chatId!.startsWith('local:');
}

/** What an outlet is given, and must give back. */
export const transcript = z.looseObject({ messages: z.array(message) });
export type Transcript = z.infer<typeof transcript>;

export const toolCallDelta = z.looseObject({
  index: z.number().nullish(),
  id: z.string().nullish(),
  function: z
    .looseObject({ name: z.string().nullish(), arguments: z.unknown().optional() })
    .nullish(),
  custom: z.looseObject({ name: z.string().nullish(), input: z.string().nullish() }).nullish(),
});
export type ToolCallDelta = z.infer<typeof toolCallDelta>;

export const delta = z.looseObject({
  content: z.string().nullish(),
  tool_calls: z.array(toolCallDelta).nullish(),
});
export type Delta = z.infer<typeof delta>;

export const chunkChoice = z.looseObject({
  index: z.number().default(0),
  delta: delta.nullish().transform((given) => given ?? {}),
  finish_reason: z.string().nullish(),
});
export type ChunkChoice = z.infer<typeof chunkChoice>;

/** A piece of an answer. Inside Penstock every answer is chunks, whether streamed or not. */
export const chunk = z.looseObject({
  choices: z
    .array(chunkChoice)
    .nullish()
    .transform((given) => given ?? []),
  usage: jsonObject.nullish(),
});
export type Chunk = z.infer<typeof chunk>;

export function textChunk(content: string): Chunk {
  return { choices: [{ index: 0, delta: { content }, finish_reason: null }] };
}

export function finishChunk(reason: string, index = 0): Chunk {
  return { choices: [{ index, delta: { content: '' }, finish_reason: reason }] };
}

/** What a plugin emits, or asks the user. */
export const pluginEvent = z.looseObject({ type: z.string(), data: z.unknown().optional() });
export type PluginEvent = z.infer<typeof pluginEvent>;
