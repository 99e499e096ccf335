import { isDeepStrictEqual } from 'node:util';

import { type JsonObject, message, textOf } from '@penstock/protocol';
import { z } from 'zod';

import { branchTo, messageId, type SavedMessage } from '../chats/history.ts';

const listed = message.extend({ id: z.string().nullish() });

export const actionForm = z.looseObject({
  model: z.string().min(1).max(512),
  chat_id: z.string().nullish(),
  session_id: z.string().nullish(),
  /** The message whose button was pressed. */
  id: messageId.nullish(),
  messages: z.array(listed).nullish(),
  content: z.string().nullish(),
  include_events: z.boolean().nullish(),
});
export type ActionForm = z.infer<typeof actionForm>;

export type ActionBody = JsonObject & { messages: z.infer<typeof listed>[]; content: string };

const returnedBody = z.object({
  messages: z.array(z.looseObject({ id: z.string().nullish() })),
  content: z.string().optional().catch(undefined),
});

/** Some actions read `body["messages"]` and others `body["content"]`, so the body has both. */
export function bodyFor(
  { include_events: _, ...form }: ActionForm,
  saved: SavedMessage[],
): ActionBody {
  const branch = branchTo(form.id ?? null, saved).flatMap(
    ({ id, fields }) => listed.safeParse({ ...fields, id }).data ?? [],
  );
  const own =
    typeof form.content === 'string'
      ? [{ id: form.id, role: 'assistant', content: form.content }]
      : [];
  const messages = [form.messages ?? [], branch, own].find(({ length }) => length > 0) ?? [];
  const subject = messages.find(({ id }) => id === form.id) ?? messages.at(-1);
  return { ...form, messages, content: form.content ?? (subject ? textOf(subject) : '') };
}

/**
 * The fields that an action has changed, by message. A `content` counts only as part of the body
 * that it was given: by itself, it is as often a word of thanks as a new answer.
 */
export function editsIn(result: unknown, given: ActionBody): Map<string, JsonObject> {
  const returned = returnedBody.safeParse(result).data;
  const before = new Map<unknown, JsonObject>(given.messages.map((one) => [one.id, one]));
  const edits = new Map<string, JsonObject>();
  for (const { id, ...fields } of returned?.messages ?? []) {
    const changed = Object.entries(fields).filter(
      ([name, value]) => !isDeepStrictEqual(value, before.get(id)?.[name]),
    );
    if (id && changed.length > 0) edits.set(id, Object.fromEntries(changed));
  }
  const content = returned?.content ?? given.content;
  if (content !== given.content && typeof given.id === 'string') {
    edits.set(given.id, { content, ...edits.get(given.id) });
  }
  return edits;
}
