import { Injectable } from '@nestjs/common';
import { Database } from '@penstock/db';
import { list } from '@penstock/message-events';

import { fileIdOf } from '../files/index.ts';
import type { SavedMessage } from './history.ts';

/** Which files are a chat's. Its messages cannot say, since a plugin can write anything in them. */
@Injectable()
export class ChatFiles {
  constructor(private readonly database: Database) {}

  /** Passes over a chat or a file that is gone, or is not the owner's. */
  async add(owner: { id: string }, chatId: string, fileIds: string[]): Promise<void> {
    if (fileIds.length === 0) return;
    await this.database.prisma.$executeRaw`
      INSERT INTO chat_files (chat_id, file_id)
      SELECT chats.id, files.id FROM chats JOIN files USING (user_id)
      WHERE user_id = ${owner.id} AND chats.id = ${chatId} AND files.id = ANY(${fileIds})
      FOR KEY SHARE ON CONFLICT DO NOTHING`;
  }

  async idsIn(owner: { id: string }, chatId: string): Promise<string[]> {
    const where = { chatId, chat: { userId: owner.id } };
    return (await this.database.prisma.chatFile.findMany({ where })).map(({ fileId }) => fileId);
  }
}

export function attachedTo(messages: Pick<SavedMessage, 'fields'>[]): string[] {
  return messages.flatMap(({ fields }) => list(fields.files).flatMap((one) => fileIdOf(one) ?? []));
}
