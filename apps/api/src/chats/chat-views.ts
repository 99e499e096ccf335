import type { Chat } from '@penstock/db';
import type { JsonObject } from '@penstock/protocol';

import { epochSeconds } from '../http/time.ts';
import type { SavedChat } from './chats.ts';
import { branchTo, type ChatDocument, childrenByParent } from './history.ts';

export function chatSummary({ id, title, createdAt, updatedAt }: Chat): JsonObject {
  return { id, title, created_at: epochSeconds(createdAt), updated_at: epochSeconds(updatedAt) };
}

/** A chat in Open WebUI's shape. */
export function chatRecord(chat: SavedChat): JsonObject {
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
}: SavedChat): ChatDocument {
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
