import type { Chat, Transaction } from '@penstock/db';
import { Fault } from '@penstock/protocol';
import { MEGABYTE } from '@penstock/settings';

/** Records the size that a change has left. A chat that is over the limit can still shrink. */
export async function weigh(
  tx: Transaction,
  before: Pick<Chat, 'id' | 'size'>,
  megabytes: number,
): Promise<void> {
  const [after] = await tx.$queryRaw<{ size: number }[]>`
    UPDATE chats SET size = octet_length(title || tags::text || fields::text) + (
      SELECT coalesce(sum(size), 0) FROM chat_messages WHERE chat_id = chats.id
    ) WHERE id = ${before.id} RETURNING size`;
  if (after!.size > Math.max(before.size, megabytes * MEGABYTE)) {
    const message = `A chat may be at most ${megabytes} MB (PENSTOCK_MAX_CHAT_MB).`;
    throw new Fault('limit_exceeded', message);
  }
}
