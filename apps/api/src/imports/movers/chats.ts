import type { Prisma } from '@penstock/db';
import type { Settings } from '@penstock/settings';

import { tagIds } from '../../chats/chat-search.ts';
import { weigh } from '../../chats/chat-size.ts';
import { UNTITLED } from '../../chats/chats.ts';
import { historyIn } from '../../chats/history.ts';
import type { Item } from '../import-forms.ts';
import type { RowMover } from '../mover.ts';

/** There are far more chats than anything else, so a batch takes a few statements in all. */
export function chatMover({ PENSTOCK_MAX_CHAT_MB: megabytes }: Settings): RowMover<Item<'chat'>> {
  return {
    // Every change to a chat or to its messages moves its time.
    states: (ids, tx) =>
      tx.chat.findMany({ where: { id: { in: ids } }, select: { id: true, updatedAt: true } }),
    check: ({ document }) => historyIn(document),
    detailOf: ({ userId }) => ({ user_id: userId }),
    async write(tx, items) {
      const chats: Prisma.ChatCreateManyInput[] = [];
      const messages = items.flatMap(({ document, tags, fileIds: _, ...chat }) => {
        const { id: _id, title, history: _tree, messages: _branch, ...fields } = document;
        const history = historyIn(document);
        chats.push({
          ...chat,
          title: title || UNTITLED,
          tags: tagIds(tags),
          currentId: history?.currentId,
          fields: fields as Prisma.InputJsonObject,
        });
        return history?.messages.map((message) => ({ ...message, chatId: chat.id })) ?? [];
      });
      const files = items.flatMap(({ id, fileIds }) => fileIds.map((file) => ({ id, file })));

      await tx.chat.deleteMany({ where: { id: { in: items.map(({ id }) => id) } } });
      await tx.chat.createMany({ data: chats });
      await tx.$executeRaw`
        INSERT INTO chat_messages (chat_id, id, parent_id, fields)
        SELECT * FROM jsonb_to_recordset(${JSON.stringify(messages)}::text::jsonb)
          AS message ("chatId" text, id text, "parentId" text, fields jsonb)`;
      await tx.$executeRaw`
        INSERT INTO chat_files (chat_id, file_id)
        SELECT DISTINCT chats.id, files.id
        FROM jsonb_to_recordset(${JSON.stringify(files)}::text::jsonb) AS named (id text, file text)
        JOIN chats USING (id) JOIN files ON files.id = named.file AND files.user_id = chats.user_id`;
      for (const { id } of items) await weigh(tx, { id, size: 0 }, megabytes);
    },
  };
}
