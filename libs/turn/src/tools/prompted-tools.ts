import { type ChatRequest, textOf, type ToolSpec } from '@penstock/protocol';
import { z } from 'zod';

import type { Answer } from '../answer/answer.ts';
import { jsonIn } from '../model-text.ts';
import { withLastQuestion } from '../request/attachments.ts';
import { quotation } from '../request/quotation.ts';
import type { Cast, Stage } from '../stage.ts';

const MESSAGES_SHOWN = 5;

const choice = z
  .object({
    name: z.string(),
    parameters: z.unknown().optional(),
    arguments: z.unknown().optional(),
  })
  .transform(({ name, parameters, arguments: given = parameters ?? {} }) => ({
    name,
    arguments: typeof given === 'string' ? given : JSON.stringify(given),
  }));
const choices = z.union([
  z.object({ tool_calls: z.array(choice) }).transform(({ tool_calls: calls }) => calls),
  choice.transform((call) => [call]),
]);

/**
 * Function calling for a model that has none: one call asks it to choose tools in JSON, and their
 * results join the last question.
 */
export async function consultTools(
  request: ChatRequest,
  { filters }: Stage,
  cast: Cast,
  answer: Answer,
): Promise<ChatRequest> {
  if (cast.tools.length === 0) return request;
  cast.show(request);
  const question = await filters.request(choiceRequest(request, cast.tools));
  const reply = await answer.overhear((listener) =>
    cast.callModel(question, listener, 'function_calling'),
  );
  const calls = choices.safeParse(jsonIn(textOf(reply.main.message))).data ?? [];
  if (calls.length === 0) return request;

  const results = await answer.hear((listener) => cast.runTools(calls, listener));
  const report = calls.map(({ name }, at) => quotation('source', { name, text: results[at]! }));
  const context = ['Tools were run for this question. Their results:', ...report].join('\n');
  return withLastQuestion(request, context);
}

function choiceRequest({ model, messages }: ChatRequest, tools: ToolSpec[]): ChatRequest {
  const instructions = [
    `You can call these tools: ${JSON.stringify(tools)}`,
    'Decide which of them the last message needs, if any. Reply with JSON and nothing else:',
    '{"tool_calls": [{"name": "<tool>", "parameters": {"<parameter>": "<value>"}}]}',
    'If it needs none, reply {"tool_calls": []}.',
  ];
  const recent = messages.slice(-MESSAGES_SHOWN).map((one) => `${one.role}: ${textOf(one)}`);
  return {
    model,
    stream: false,
    messages: [
      { role: 'system', content: instructions.join('\n') },
      { role: 'user', content: recent.join('\n') },
    ],
  };
}
