import type { Chat } from '@penstock/db';
import { epochSeconds, type JsonObject } from '@penstock/protocol';
import { z } from 'zod';

import type { ChatEntry } from './chat-search.ts';
import type { SavedChat } from './chats.ts';
import { branchTo, childrenByParent } from './history.ts';

export const summaryView = z.object({
  id: z.string(),
  title: z.string(),
  created_at: z.number(),
  updated_at: z.number(),
});
export type SummaryView = z.infer<typeof summaryView>;

/** Its other fields are whatever a turn, a plugin or a client has saved. */
const messageView = z.looseObject({
  id: z.string(),
  parentId: z.string().nullable(),
  childrenIds: z.array(z.string()),
  turn_id: z.string().optional().describe('The turn that is still writing it.'),
});

const documentView = z.looseObject({
  id: z.string(),
  title: z.string(),
  history: z.object({
    currentId: z.string().nullable(),
    messages: z.record(z.string(), messageView),
  }),
  messages: z.array(messageView).describe('The branch that ends at `history.currentId`.'),
});

export const chatView = summaryView.extend({
  user_id: z.string(),
  chat: documentView,
  archived: z.boolean(),
  pinned: z.boolean(),
  meta: z.object({ tags: z.array(z.string()) }),
  share_id: z.null(),
  folder_id: z.null(),
});
export type ChatView = z.infer<typeof chatView>;

export function chatSummary({ id, title, createdAt, updatedAt }: ChatEntry): SummaryView {
  return { id, title, created_at: epochSeconds(createdAt), updated_at: epochSeconds(updatedAt) };
}

/** A chat in Open WebUI's shape. */
export function chatRecord(chat: SavedChat): ChatView {
  const { userId, archived, pinned, tags } = chat;
  const unused = { share_id: null, folder_id: null };
  return {
    ...chatSummary(chat),
    user_id: userId,
    chat: documentOf(chat),
    archived,
    pinned,
    meta: { tags },
    ...unused,
  };
}

export function documentOf({
  id,
  title,
  currentId,
  messages,
  fields: rest,
}: SavedChat): z.infer<typeof documentView> {
  const children = childrenByParent(messages);
  const shown = new Map(
    messages.map(({ id: own, parentId, fields, turnId }) => {
      const links = { id: own, parentId, childrenIds: children.get(own) ?? [] };
      return [own, { ...fields, ...links, ...(turnId && { turn_id: turnId }) }];
    }),
  );
  return {
    ...(rest as JsonObject),
    id,
    title,
    history: { currentId, messages: Object.fromEntries(shown) },
    messages: branchTo(currentId, messages).map((message) => shown.get(message.id)!),
  };
}

export function tagRecords({ userId, tags }: Pick<Chat, 'userId' | 'tags'>): JsonObject[] {
  return tags.map((id) => ({ id, name: id.replaceAll('_', ' '), user_id: userId, meta: null }));
}
