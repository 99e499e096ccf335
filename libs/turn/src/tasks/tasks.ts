import { type ChatRequest, type Message, type PluginEvent, textOf } from '@penstock/protocol';
import { z } from 'zod';

import { jsonIn, withoutReasoning } from '../model-text.ts';

export const taskNames = ['title_generation', 'tags_generation', 'follow_up_generation'] as const;
export type TaskName = (typeof taskNames)[number];

interface Task {
  template: string;
  /** The event that makes the model's reply known, unless it is of no use. */
  read(reply: string): PluginEvent | undefined;
}

const MAX_MESSAGE_LENGTH = 2000;
const MAX_TITLE_LENGTH = 100;
const PLACEHOLDER = /\{\{(?:(prompt)|MESSAGES(?::(START|END):(\d+))?)\}\}/gi;

const title = z.object({ title: z.string() }).transform((reply) => reply.title);

const TASKS: Record<TaskName, Task> = {
  title_generation: {
    template: prompt('Give it a title of three to five words.', '{"title": "…"}'),
    read(reply) {
      // Small models answer with the bare title.
      const bare = withoutReasoning(reply).trim();
      const isBare = bare.length <= MAX_TITLE_LENGTH && !/[{\n]/.test(bare);
      const text =
        title.safeParse(jsonIn(reply)).data ?? (isBare ? bare.replace(/^"|"$/g, '') : '');
      const data = text.trim().slice(0, MAX_TITLE_LENGTH);
      return data ? { type: 'chat:title', data } : undefined;
    },
  },
  tags_generation: {
    template: prompt('Name its one to three broad topics.', '{"tags": ["…"]}'),
    read: (reply) => listEvent('chat:tags', 'tags', reply),
  },
  follow_up_generation: {
    template: prompt(
      'Suggest three questions that the user might ask next.',
      '{"follow_ups": ["…"]}',
    ),
    read: (reply) => listEvent('chat:message:follow_ups', 'follow_ups', reply),
  },
};

/** `conversation` must have passed the inlets, and its answer the outlets. */
export function taskRequest(
  task: TaskName,
  model: string,
  conversation: Message[],
  template?: string,
): ChatRequest {
  const said = conversation.filter(({ role }) => role === 'user' || role === 'assistant');
  const content = (template || TASKS[task].template).replace(
    PLACEHOLDER,
    (_, question?: string, side?: string, count?: string) => {
      if (question) return excerpt(said.findLast(({ role }) => role === 'user'));
      const fromEnd = side?.toUpperCase() === 'END';
      const start = fromEnd ? Math.max(0, said.length - Number(count)) : 0;
      const shown = said.slice(start, side && !fromEnd ? Number(count) : undefined);
      return shown.map((message) => `${message.role}: ${excerpt(message)}`).join('\n');
    },
  );
  return { model, stream: false, messages: [{ role: 'user', content }] };
}

export function taskEvent(task: TaskName, reply: string): PluginEvent | undefined {
  return TASKS[task].read(reply);
}

function prompt(instruction: string, shape: string): string {
  return [
    '<conversation>\n{{MESSAGES:END:6}}\n</conversation>',
    `That was the end of a conversation. ${instruction} Use the conversation's language.`,
    `Reply with JSON and nothing else: ${shape}`,
  ].join('\n');
}

function excerpt(message: Message | undefined): string {
  return textOf(message).slice(0, MAX_MESSAGE_LENGTH);
}

function listEvent(type: string, key: string, reply: string): PluginEvent | undefined {
  const list = z.object({ [key]: z.array(z.string().max(500)).min(1).max(20) });
  const { data } = list.safeParse(jsonIn(reply));
  return data && { type, data };
}
