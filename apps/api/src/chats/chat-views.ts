import type { Chat } from '@penstock/db';
import type { JsonObject } from '@penstock/protocol';

import { epochSeconds } from '../http/time.ts';
import type { SavedChat } from './chats.ts';
import { branchTo, childrenByParent } from './history.ts';

export function chatSummary({ id, title, createdAt, updatedAt }: Chat): JsonObject {
  return { id, title, created_at: epochSeconds(createdAt), updated_at: epochSeconds(updatedAt) };
}

/** A chat in Open WebUI's shape. */
export function chatRecord(chat: SavedChat): JsonObject {
  const { id, title, currentId, messages, archived, pinned, tags } = chat;
  const children = childrenByParent(messages);
  const shown = new Map(
    messages.map(({ id: own, parentId, fields, turnId }) => [
      own,
      {
        ...fields,
        id: own,
        parentId,
        childrenIds: children.get(own) ?? [],
        ...(turnId && { turn_id: turnId }),
      },
    ]),
  );
  return {
    ...chatSummary(chat),
    user_id: chat.userId,
    chat: {
      ...(chat.fields as JsonObject),
      id,
      title,
      history: { currentId, messages: Object.fromEntries(shown) },
      messages: branchTo(currentId, messages).map((message) => shown.get(message.id)),
    },
    archived,
    pinned,
    meta: { tags },
    share_id: null,
    folder_id: null,
  };
}
