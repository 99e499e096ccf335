import {
  type ChatRequest,
  chatRequest,
  compiled,
  Fault,
  type JsonObject,
  jsonObject,
  type Message,
} from '@penstock/protocol';
import { z } from 'zod';

import { withText } from './messages.ts';

/** Fields and parameters that are meant for Penstock, and that a provider would refuse. */
const PLATFORM_FIELDS = new Set([
  'background_tasks',
  'chat_id',
  'custom_params',
  'features',
  'files',
  'filter_ids',
  'function_calling',
  'id',
  'include_changes',
  'include_events',
  'metadata',
  'model_item',
  'params',
  'parent_id',
  'parent_message',
  'reasoning_tags',
  'session_id',
  'stream_delta_chunk_size',
  'stream_response',
  'system',
  'tool_ids',
  'tool_servers',
  'user_message',
  'variables',
]);

/** The request's own fields win over its `params`, and those over the preset's. */
export function forModel(request: ChatRequest, preset: JsonObject): ChatRequest {
  const layers = [preset, request.params ?? {}].flatMap((params) => [
    params,
    jsonObject.safeParse(params.custom_params ?? {}).data ?? {},
  ]);
  const fields = [...layers, request]
    .flatMap((layer) => Object.entries(layer))
    .filter(([name, value]) => value != null && !PLATFORM_FIELDS.has(name))
    .filter(([name]) => request.stream || name !== 'stream_options');
  const { data, error } = compiled(chatRequest).safeParse({
    ...Object.fromEntries(fields),
    model: request.model,
    messages: withSystemPrompt(request.messages, preset.system),
    stream: request.stream ?? false,
  });
  if (error) throw new Fault('invalid_request', `Invalid \`params\`. ${z.prettifyError(error)}`);
  return data;
}

export function usesPromptedTools(request: ChatRequest, preset: JsonObject): boolean {
  const mode = request.params?.function_calling ?? preset.function_calling;
  return mode === 'default' || mode === 'legacy';
}

function withSystemPrompt(messages: Message[], prompt: unknown): Message[] {
  if (typeof prompt !== 'string' || prompt.trim() === '') return messages;
  const [first, ...rest] = messages;
  return first?.role === 'system'
    ? [withText(first, prompt, 'before'), ...rest]
    : [{ role: 'system', content: prompt }, ...messages];
}

export function offeredNames({ tools }: ChatRequest): string[] {
  return (tools ?? []).flatMap((tool) => (tool.function ?? tool.custom)?.name ?? []);
}
