import type { Anthropic } from '@anthropic-ai/sdk';
import { isObject } from '@penstock/protocol';

import {
  type ChatForm,
  fieldsOf,
  type FormMessage,
  inlineData,
  type Part,
  untranslatable,
} from '../chat-form.ts';

type Block = Anthropic.ContentBlockParam;

/** The API wants a limit, where OpenAI's does not. */
const DEFAULT_MAX_TOKENS = 8192;
const PASSED_ON = ['thinking', 'cache_control', 'inference_geo'];
/** Later versions of the API refuse a request that sets a temperature, `top_p` or `top_k`. */
const LAST_WITH_SAMPLING = '2023-06-01';
const EFFORTS = new Map([
  ['none', 'low'],
  ['minimal', 'low'],
]);

export function messagesRequest(
  form: ChatForm,
  apiVersion?: string,
): Anthropic.MessageCreateParamsStreaming {
  const { messages, tools, thinking, user } = form;
  const system = messages.filter(isInstruction).flatMap(({ content }) => blocksOf(content));
  const budget = (isObject(thinking) && Number(thinking.budget_tokens)) || 0;
  return {
    ...fieldsOf(form, PASSED_ON),
    ...(apiVersion === LAST_WITH_SAMPLING && sampling(form)),
    model: form.model,
    stream: true,
    max_tokens: form.max_completion_tokens ?? form.max_tokens ?? DEFAULT_MAX_TOKENS + budget,
    system: system.length > 0 ? (system as Anthropic.TextBlockParam[]) : undefined,
    messages: turnsOf(messages.filter((one) => !isInstruction(one))),
    stop_sequences: form.stop,
    tools: tools?.map(({ function: { name, description, parameters, strict }, cache_control }) => ({
      name,
      description,
      input_schema: { ...parameters, type: 'object' },
      strict: strict ?? undefined,
      ...(cache_control && { cache_control: cache_control as { type: 'ephemeral' } }),
    })),
    tool_choice: tools?.length ? toolChoice(form) : undefined,
    output_config: outputConfig(form),
    metadata: typeof user === 'string' ? { user_id: user } : undefined,
  };
}

function sampling(form: ChatForm): object {
  const temperature = form.temperature == null ? undefined : Math.min(form.temperature, 1);
  return { ...fieldsOf(form, ['top_p', 'top_k']), temperature };
}

function isInstruction({ role }: FormMessage): boolean {
  return role === 'system' || role === 'developer';
}

/** The results of one round's tools must come in one message, and no message may be empty. */
function turnsOf(messages: FormMessage[]): Anthropic.MessageParam[] {
  const turns: { role: 'user' | 'assistant'; content: Block[] }[] = [];
  for (const message of messages) {
    const role = message.role === 'assistant' ? 'assistant' : 'user';
    const content = contentOf(message);
    const last = turns.at(-1);
    if (last?.role === role) last.content.push(...content);
    else if (content.length > 0) turns.push({ role, content });
  }
  return turns;
}

function contentOf(message: FormMessage): Block[] {
  const content = blocksOf(message.content);
  if (message.role === 'tool') {
    const result = {
      type: 'tool_result',
      tool_use_id: callId(message.tool_call_id ?? ''),
      content,
    };
    return [result as Anthropic.ToolResultBlockParam];
  }
  const uses = (message.tool_calls ?? []).map(
    ({ id, function: { name, arguments: input } }): Block => ({
      type: 'tool_use',
      id: callId(id),
      name,
      input,
    }),
  );
  // The API checks that signed thinking comes back as it was, ahead of the calls that it led to.
  return [...((message.thinking_blocks ?? []) as unknown as Block[]), ...content, ...uses];
}

function blocksOf(parts: Part[]): Block[] {
  return parts
    .filter((part) => part.type !== 'text' || part.text.trim() !== '')
    .map((part) => ({ ...blockOf(part), cache_control: part.cache_control }) as Block);
}

function blockOf(part: Part): object {
  if (part.type === 'text') return { type: 'text', text: part.text };
  const isImage = part.type === 'image_url';
  const url = isImage ? part.image_url.url : part.file.file_data;
  const inline = inlineData(url);
  if (!inline && !isImage) throw untranslatable('`file_data` must be a `data:` URL in base64.');
  const source = inline
    ? { type: 'base64', media_type: inline.mediaType, data: inline.data }
    : { type: 'url', url };
  return { type: isImage ? 'image' : 'document', source };
}

/** A conversation may have begun with a provider whose ids hold other characters. */
function callId(id: string): string {
  return id.replace(/[^\w-]/g, '_');
}

function toolChoice(form: ChatForm): Anthropic.ToolChoice {
  const choice = form.tool_choice ?? 'auto';
  if (choice === 'none') return { type: 'none' };
  const serial = form.parallel_tool_calls === false && { disable_parallel_tool_use: true };
  if (typeof choice === 'object') return { type: 'tool', name: choice.function.name, ...serial };
  return { type: choice === 'required' ? 'any' : 'auto', ...serial };
}

function outputConfig(form: ChatForm): Anthropic.OutputConfig | undefined {
  const { reasoning_effort: effort, response_format: format, output_config: own } = form;
  const schema = format?.json_schema?.schema;
  const config = {
    ...(effort && { effort: EFFORTS.get(effort) ?? effort }),
    ...(schema && { format: { type: 'json_schema', schema } }),
    ...(isObject(own) && own),
  };
  return Object.keys(config).length > 0 ? (config as Anthropic.OutputConfig) : undefined;
}
