import type { Transaction } from '@penstock/db';

import type { History } from './history.ts';

/**
 * Clients send the whole chat to change one message, so only the rows that differ are written. An
 * answer that a turn is still writing is the turn's, whatever a client last saw of it.
 */
export async function replaceMessages(
  tx: Transaction,
  chatId: string,
  { messages }: History,
): Promise<void> {
  const saved = await tx.chatMessage.findMany({
    where: { chatId },
    select: { id: true, position: true },
  });
  const positions = new Map(saved.map(({ id, position }) => [id, position]));
  const rows = messages.map((message) => ({ ...message, position: positions.get(message.id) }));
  const kept = new Set(messages.map(({ id }) => id));
  const gone = [...positions.keys()].filter((id) => !kept.has(id));
  await tx.$executeRaw`DELETE FROM chat_messages WHERE chat_id = ${chatId} AND id = ANY (${gone})`;
  // A row that has a position must not use up another, as the column's default would.
  await tx.$executeRaw`
    INSERT INTO chat_messages AS saved (chat_id, id, parent_id, fields, position)
    SELECT ${chatId}, id, "parentId", fields, coalesce(position, nextval('chat_messages_position_seq'))
    FROM jsonb_to_recordset(${JSON.stringify(rows)}::jsonb)
      AS given (id text, "parentId" text, fields jsonb, position int)
    ON CONFLICT (chat_id, id) DO UPDATE SET parent_id = excluded.parent_id, fields = excluded.fields
    WHERE saved.turn_id IS NULL
      AND (saved.parent_id, saved.fields) IS DISTINCT FROM (excluded.parent_id, excluded.fields)`;
}
