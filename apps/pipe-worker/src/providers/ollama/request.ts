import { isObject } from '@penstock/protocol';
import type { ChatRequest, Message, Tool } from 'ollama/browser';

import {
  type ChatForm,
  fieldsOf,
  type FormMessage,
  inlineData,
  type Part,
  untranslatable,
} from '../chat-form.ts';

/** Open WebUI's presets keep these beside the other parameters, and Ollama under `options`. */
const OPTIONS = `
  temperature top_p top_k min_p typical_p seed stop frequency_penalty presence_penalty
  repeat_penalty repeat_last_n mirostat mirostat_eta mirostat_tau tfs_z
  num_ctx num_predict num_keep num_batch num_gpu num_thread use_mmap use_mlock`
  .trim()
  .split(/\s+/);
const PASSED_ON = ['keep_alive', 'think', 'format', 'logprobs', 'top_logprobs'];

export function ollamaRequest(form: ChatForm): ChatRequest & { stream: true } {
  const { messages, reasoning_effort: effort, response_format: format } = form;
  const calls = messages.flatMap(({ tool_calls }) => tool_calls ?? []);
  const toolNames = new Map(calls.map(({ id, function: { name } }) => [id, name]));
  return {
    model: form.model,
    stream: true,
    messages: messages.map((message) => messageOf(message, toolNames)),
    tools: toolsOf(form),
    format: format?.type === 'json_object' ? 'json' : format?.json_schema?.schema,
    think: effort === 'none' ? false : ((effort ?? undefined) as ChatRequest['think']),
    ...fieldsOf(form, PASSED_ON),
    options: {
      num_predict: form.max_completion_tokens ?? form.max_tokens ?? undefined,
      ...fieldsOf(form, OPTIONS),
      ...(isObject(form.options) && form.options),
    },
  };
}

function messageOf(message: FormMessage, toolNames: Map<string, string>): Message {
  const { role, content } = message;
  const images = content.filter(({ type }) => type !== 'text').map(imageOf);
  return {
    role: role === 'developer' ? 'system' : role,
    content: content.flatMap((part) => (part.type === 'text' ? part.text : [])).join('\n'),
    thinking: message.reasoning_content ?? undefined,
    images: images.length > 0 ? images : undefined,
    tool_calls: message.tool_calls?.map(({ function: called }) => ({ function: called })),
    tool_name: toolNames.get(message.tool_call_id ?? ''),
  };
}

function imageOf(part: Part): string {
  const inline = part.type === 'image_url' && inlineData(part.image_url.url);
  if (!inline) throw untranslatable('Ollama reads only text, and images as `data:` URLs.');
  return inline.data;
}

/** Ollama has no `tool_choice`. The nearest thing is to offer only what may be chosen. */
function toolsOf({ tools, tool_choice: choice }: ChatForm): Tool[] | undefined {
  if (choice === 'none') return undefined;
  const chosen = typeof choice === 'object' ? choice?.function.name : undefined;
  return tools
    ?.filter(({ function: { name } }) => chosen === undefined || name === chosen)
    .map(({ function: spec }) => ({ type: 'function', function: spec }));
}
