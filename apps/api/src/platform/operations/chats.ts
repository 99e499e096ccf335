import { Fault, isSaved, type JsonObject } from '@penstock/protocol';
import { MEGABYTE, type Settings } from '@penstock/settings';

import { type Answers } from '../../chats/answers.ts';
import { chatDocument, chatRecord, type Chats, type SavedChat } from '../../chats/index.ts';
import { need, reachOf, reachOver } from '../../plugins/policy/data-grants.ts';
import { type Invocation, type Operations, withinLimit } from './invocation.ts';

/** Each comes with all its messages. */
const MAX_CHATS = 1000;

export function chatOperations(
  chats: Chats,
  answers: Answers,
  settings: Settings,
): Operations<'chats.'> {
  const find = async (id: string, invocation: Invocation): Promise<SavedChat | undefined> => {
    if (!isSaved(id)) return undefined;
    const isThisChat = id === invocation.capability.scope.labels.chat_id;
    if (!isThisChat) need(invocation, 'user_data', 'another chat');
    return chats.find(reachOf(invocation), id);
  };

  /** Gives the chat as the change left it. */
  const change = async (
    id: string,
    invocation: Invocation,
    apply: (owner: { id: string }) => Promise<unknown>,
  ): Promise<JsonObject | null> => {
    const chat = await find(id, invocation);
    if (!chat) return null;
    const owner = { id: chat.userId };
    await apply(owner);
    return chatRecord(await chats.get(owner, id));
  };

  return {
    'chats.get': async ({ id }, invocation) => {
      const chat = await find(id, invocation);
      return chat ? chatRecord(chat) : null;
    },

    'chats.list': async ({ user_id, archived, pinned, text, skip, limit }, invocation) => {
      const reach = reachOver(invocation, user_id, 'chats');
      const search = {
        archived: archived ?? undefined,
        pinned: pinned ?? undefined,
        text: text ?? undefined,
        skip: skip ?? undefined,
        take: Math.min(limit ?? Infinity, MAX_CHATS + 1),
      };
      const megabytes = settings.PENSTOCK_MAX_CHAT_MB;
      const entries = await chats.list(reach, search);
      if (entries.reduce((sum, { size }) => sum + size, 0) > megabytes * MEGABYTE) {
        const message = `A plugin can list ${megabytes} MB of chats at once (PENSTOCK_MAX_CHAT_MB). Use \`skip\` and \`limit\`.`;
        throw new Fault('limit_exceeded', message);
      }
      return (await chats.whole(withinLimit(entries, MAX_CHATS))).map(chatRecord);
    },

    'chats.create': async ({ user_id, chat }, invocation) => {
      if (user_id !== invocation.caller.id) {
        throw new Fault('forbidden', 'A plugin can start a chat only for its caller.');
      }
      need(invocation, 'user_data', 'another chat');
      return chatRecord(await chats.create(invocation.caller, chatDocument.parse(chat)));
    },

    'chats.update': ({ id, chat, tags }, invocation) =>
      change(id, invocation, async (owner) => {
        if (chat) await chats.update(owner, id, chatDocument.parse(chat));
        if (tags) await chats.label(owner, id, () => ({ tags }));
      }),

    'chats.editMessage': ({ id, message_id, set, append = {} }, invocation) =>
      change(id, invocation, (owner) =>
        chats.saveMessage(owner, id, message_id, (saved) => {
          if (!saved && !set) return undefined;
          const lists = Object.entries(append).map(([field, added]): [string, unknown[]] => [
            field,
            [saved?.fields[field] ?? [], added].flat(),
          ]);
          return { ...set, ...Object.fromEntries(lists) };
        }),
      ),

    'chats.delete': async ({ id }, invocation) => {
      const chat = await find(id, invocation);
      if (!chat) return false;
      const owner = { id: chat.userId };
      await answers.deleting(owner, () => chats.delete(owner, id));
      return true;
    },
  };
}
