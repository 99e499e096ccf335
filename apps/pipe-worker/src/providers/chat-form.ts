import { Fault, isObject, jsonObject, parsedJson } from '@penstock/protocol';
import { z } from 'zod';

// OpenAI's chat request, read as closely as it takes to say it in another API's terms.

const cacheable = { cache_control: jsonObject.optional() };

const part = z.discriminatedUnion('type', [
  z.object({ type: z.literal('text'), text: z.string(), ...cacheable }),
  z.object({
    type: z.literal('image_url'),
    image_url: z.object({ url: z.string() }),
    ...cacheable,
  }),
  z.object({ type: z.literal('file'), file: z.object({ file_data: z.string() }), ...cacheable }),
]);
export type Part = z.infer<typeof part>;

const toolCall = z.object({
  id: z.string(),
  function: z.object({
    name: z.string(),
    arguments: z
      .string()
      .transform(parsedJson)
      .transform((value) => (isObject(value) ? value : {})),
  }),
});

const message = z.object({
  role: z.enum(['system', 'developer', 'user', 'assistant', 'tool']),
  content: z.preprocess(
    (given) => (typeof given === 'string' ? [{ type: 'text', text: given }] : (given ?? [])),
    z.array(part),
  ),
  tool_calls: z.array(toolCall).nullish(),
  tool_call_id: z.string().nullish(),
  reasoning_content: z.string().nullish(),
  thinking_blocks: z.array(jsonObject).nullish(),
});
export type FormMessage = z.infer<typeof message>;

const tool = z.object({
  function: z.object({
    name: z.string(),
    description: z.string().optional(),
    parameters: jsonObject.optional(),
    strict: z.boolean().nullish(),
  }),
  ...cacheable,
});

const chatForm = z.looseObject({
  model: z.string(),
  messages: z.array(message),
  n: z.literal(1, 'This provider gives only one choice').nullish(),
  tools: z.array(tool).nullish(),
  tool_choice: z
    .union([
      z.enum(['auto', 'none', 'required']),
      z.object({ function: z.object({ name: z.string() }) }),
    ])
    .nullish(),
  max_tokens: z.int().nullish(),
  max_completion_tokens: z.int().nullish(),
  temperature: z.number().nullish(),
  stop: z.preprocess(
    (given) => (typeof given === 'string' ? [given] : (given ?? undefined)),
    z.array(z.string()).optional(),
  ),
  reasoning_effort: z.string().nullish(),
  response_format: z
    .object({ type: z.string(), json_schema: z.object({ schema: jsonObject }).optional() })
    .nullish(),
});
export type ChatForm = z.infer<typeof chatForm>;

export function readChatForm(body: unknown): ChatForm {
  const { data, error } = chatForm.safeParse(body);
  if (error) throw untranslatable(z.prettifyError(error));
  return data;
}

export function untranslatable(reason: string): Fault {
  return new Fault('invalid_request', `The model's provider cannot take this request. ${reason}`);
}

/** The content of a `data:` URL in base64, if it is one. */
export function inlineData(url: string): { mediaType: string; data: string } | undefined {
  const [head, mediaType] = /^data:([^;,]+)[^,]{0,200};base64,/i.exec(url) ?? [];
  return head ? { mediaType: mediaType!.toLowerCase(), data: url.slice(head.length) } : undefined;
}

/** Those of these fields that the request sets. */
export function fieldsOf(form: ChatForm, names: string[]): Record<string, unknown> {
  return Object.fromEntries(
    names.flatMap((name) => (form[name] == null ? [] : [[name, form[name]]])),
  );
}
