import { type Chunk, type JsonObject, textChunk } from '@penstock/protocol';

import { inCallersForm, type ToolCall } from './call-assembly.ts';
import { addUsage, append } from './merge.ts';
import type { Reply } from './reply.ts';

/** The end of a turn. The caller must not be told of it before the audit has been. */
export interface Conclusion {
  /** The whole answer, for a caller who does not stream. */
  completion(): JsonObject;
  /** What a streaming caller has yet to receive, apart from the usage. */
  lastChunks(): Chunk[];
  /** As the outlets left it. */
  text: string;
  usage?: JsonObject;
}

export interface Outcome {
  replies: Reply[];
  text: string;
  unsent: string;
  /** If so, nothing leaves that the outlets have not read. */
  held: boolean;
  forCaller: (call: ToolCall) => boolean;
}

export function totalUsage(replies: Reply[]): JsonObject | undefined {
  const reported = replies.flatMap(({ usage }) => (usage ? [usage] : []));
  return reported.length > 0 ? reported.reduce(addUsage) : undefined;
}

export function conclude({ replies, text, unsent, held, forCaller }: Outcome): Conclusion {
  const last = replies.at(-1)!;
  const usage = totalUsage(replies);
  const fields = held ? {} : last.fields;
  const released = [...last.choices].filter(([index]) => !held || index === 0);
  const endings = released.map(([index, choice]) => {
    const calls = choice.calls.filter(forCaller).map(inCallersForm);
    const reason = choice.finishReason === 'tool_calls' ? undefined : choice.finishReason;
    const finishReason = calls.length > 0 && !choice.wasCutOff ? 'tool_calls' : (reason ?? 'stop');
    return { index, choice, calls, finishReason };
  });

  return {
    text,
    usage,
    completion: () => {
      const choices = endings.map(({ index, choice, calls, finishReason }) => {
        const said = held ? [] : replies.map((reply) => reply.choice(index).message);
        const content = index === 0 ? text : (choice.message.content ?? '');
        const message = {
          refusal: null,
          ...said.reduce<JsonObject>((whole, part) => append(whole, part), {}),
          role: 'assistant',
          content: content === '' && calls.length > 0 ? null : content,
          ...(calls.length > 0 && { tool_calls: calls }),
        };
        const own = { logprobs: null, ...(!held && choice.fields) };
        return { ...own, index, message, finish_reason: finishReason };
      });
      return { ...fields, choices, usage };
    },
    lastChunks: () => [
      ...(unsent ? [textChunk(unsent)] : []),
      ...endings.flatMap(({ index, calls, finishReason }) => {
        const numbered = calls.map((call, position) => ({ ...call, index: position }));
        const handedOver = { index, delta: { tool_calls: numbered }, finish_reason: null };
        const end = { index, delta: {}, finish_reason: finishReason };
        const choices = calls.length > 0 ? [handedOver, end] : [end];
        return choices.map((choice) => ({ ...fields, choices: [choice] }));
      }),
    ],
  };
}
