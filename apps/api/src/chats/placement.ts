import { randomUUID } from 'node:crypto';

import { list } from '@penstock/message-events';
import {
  type ChatRequest,
  epochSeconds,
  Fault,
  type JsonObject,
  type Message,
  message,
} from '@penstock/protocol';
import { z } from 'zod';

import { fileIdOf, imageAt, inlineImage, searchablesIn } from '../files/index.ts';
import type { SavedChat } from './chats.ts';
import { messageId, ownFields, type SavedMessage } from './history.ts';

/** What a request may say of where its answer goes. */
export const placementForm = z.object({
  id: messageId.nullish(),
  parent_id: messageId.nullish(),
  user_message: message
    .extend({
      id: messageId.optional(),
      parentId: messageId.nullish(),
      role: z.literal('user').default('user'),
    })
    .nullish(),
});

/** The message that is answered, and its content if the chat does not have it yet. */
export function questionOf(
  body: ChatRequest,
  { user_message: sent, parent_id: named }: z.infer<typeof placementForm>,
  { messages, currentId }: SavedChat,
  answer: SavedMessage | undefined,
): { parentId: string | null; question?: SavedMessage } {
  const find = (id: string | null | undefined): SavedMessage | undefined =>
    messages.find((one) => one.id === id);
  if (answer) return { parentId: answer.parentId };
  if (sent?.id && find(sent.id)) return { parentId: sent.id };

  const [after = currentId] = [sent?.parentId, named].filter((id) => id !== undefined);
  if (after !== null && !find(after)) {
    throw new Fault('invalid_request', `The chat has no message with the id "${after}".`);
  }
  const last = body.messages.at(-1)!;
  const isSavedAlready = find(after)?.fields.role === 'user' || last.role !== 'user';
  if (!sent && isSavedAlready) return { parentId: after };

  const files = body.files
    ?.flatMap((one) => fileIdOf(one) ?? [])
    .map((id) => ({ type: 'file', id }))
    .concat(searchablesIn(body.files));
  const fields = ownFields({
    timestamp: epochSeconds(Date.now()),
    ...(sent ?? { ...last, files }),
  });
  const question = { id: sent?.id ?? randomUUID(), parentId: after, fields };
  return { parentId: question.id, question };
}

/** A question that the filters did not let through must not reach the model with the next one. */
export function withoutWithheld(branch: SavedMessage[]): SavedMessage[] {
  return branch.filter(({ fields }, at) => !fields.withheld && !branch[at + 1]?.fields.withheld);
}

/** A saved message as a model reads it. An answer that failed before its first word is left out. */
export function asSent(
  { fields: { role, content, files } }: SavedMessage,
  pictures: Set<string>,
): Message[] {
  const { data: sent } = message.safeParse({ role, content });
  if (!sent || (role === 'assistant' && !content)) return [];
  const images = list(role === 'user' && files)
    .flatMap((file) => {
      const id = fileIdOf(file);
      return inlineImage.safeParse(file).data?.url ?? (id && pictures.has(id) ? id : []);
    })
    .map(imageAt);
  if (images.length === 0 || typeof content !== 'string') return [sent];
  return [{ ...sent, content: [{ type: 'text', text: content }, ...images] }];
}

/** The knowledge bases and notes that a branch's questions name. */
export function searchedIn(branch: SavedMessage[]): JsonObject[] {
  return searchablesIn(
    branch.flatMap(({ fields }) => list(fields.role === 'user' && fields.files)),
  );
}
