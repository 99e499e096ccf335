import { Inject, Injectable, NotFoundException, UnauthorizedException } from '@nestjs/common';
import { type Chat, Database, type Prisma, storableJson, type Transaction } from '@penstock/db';
import type { JsonObject } from '@penstock/protocol';
import { SETTINGS, type Settings } from '@penstock/settings';

import { ownedWithin, type Reach } from '../access/index.ts';
import { type ChatEntry, type ChatSearch, searchChats, tagIds, tagsOf } from './chat-search.ts';
import { weigh } from './chat-size.ts';
import {
  type ChatDocument,
  descendantsOf,
  historyIn,
  ownFields,
  type SavedMessage,
} from './history.ts';
import { replaceMessages } from './message-rows.ts';

export const UNTITLED = 'New Chat';

export interface SavedChat extends Chat {
  messages: SavedMessage[];
}

export type ChatLabels = Partial<Pick<Chat, 'title' | 'tags' | 'pinned' | 'archived'>>;

export type NewChat = ChatLabels & Partial<Pick<Chat, 'id' | 'createdAt' | 'updatedAt'>>;

/** Fields to set on a message, `parentId` among them. The others stay. */
export type MessageEdit = (saved: SavedMessage | undefined) => JsonObject | undefined;

/** Someone else's chat is reported like one that does not exist, with 401 as in Open WebUI. */
export class NoSuchChat extends UnauthorizedException {
  constructor() {
    super('You have no such chat.');
  }
}

const include = { messages: { orderBy: { position: 'asc' } } } as const;

@Injectable()
export class Chats {
  constructor(
    private readonly database: Database,
    @Inject(SETTINGS) private readonly settings: Settings,
  ) {}

  async create(
    owner: { id: string },
    document: ChatDocument,
    labels: NewChat = {},
  ): Promise<SavedChat> {
    const { id } = await this.database.prisma.$transaction(async (tx) => {
      const data = { id: labels.id, userId: owner.id, title: UNTITLED, tags: [], fields: {} };
      const chat = await tx.chat.create({ data });
      await save(tx, chat, document);
      await tx.chat.update({ where: { id: chat.id }, data: labels });
      await weigh(tx, chat, this.settings.PENSTOCK_MAX_CHAT_MB);
      return chat;
    });
    return this.get(owner, id);
  }

  async find(reach: Reach, id: string): Promise<SavedChat | undefined> {
    const where = { id, ...ownedWithin(reach) };
    const chat = await this.database.prisma.chat.findUnique({ where, include });
    return (chat as SavedChat | null) ?? undefined;
  }

  async get(reach: Reach, id: string): Promise<SavedChat> {
    const chat = await this.find(reach, id);
    if (!chat) throw new NoSuchChat();
    return chat;
  }

  async ownerOf(reach: Reach, id: string): Promise<{ id: string }> {
    const chat = await this.database.prisma.chat.findUnique({
      where: { id, ...ownedWithin(reach) },
    });
    if (!chat) throw new NoSuchChat();
    return { id: chat.userId };
  }

  /** The latest first, without their messages. */
  list(reach: Reach, search: ChatSearch = {}): Promise<ChatEntry[]> {
    return searchChats(this.database, reach, search);
  }

  /** Passes over those that have been deleted since they were listed. */
  async whole(entries: ChatEntry[]): Promise<SavedChat[]> {
    const where = { id: { in: entries.map(({ id }) => id) } };
    const chats = (await this.database.prisma.chat.findMany({ where, include })) as SavedChat[];
    const byId = new Map(chats.map((chat) => [chat.id, chat]));
    return entries.flatMap(({ id }) => byId.get(id) ?? []);
  }

  tags(owner: { id: string }): Promise<string[]> {
    return tagsOf(this.database, owner);
  }

  /** Replaces the fields that the document names. */
  async update(reach: Reach, id: string, document: ChatDocument): Promise<SavedChat> {
    await this.change(reach, id, (tx, chat) => save(tx, chat, document));
    return this.get(reach, id);
  }

  label(reach: Reach, id: string, labels: (chat: Chat) => ChatLabels): Promise<Chat> {
    return this.change(reach, id, (tx, chat) => {
      const data = storableJson(labels(chat));
      return tx.chat.update({
        where: { id },
        data: { ...data, tags: data.tags && tagIds(data.tags) },
      });
    });
  }

  /** Edits a message, or adds it. A new one is shown, and by default follows what was shown. */
  saveMessage(
    reach: Reach,
    chatId: string,
    id: string,
    edit: MessageEdit,
    { endsTurn = false } = {},
  ): Promise<void> {
    const write = async (tx: Transaction, { currentId }: Chat): Promise<void> => {
      const where = { chatId_id: { chatId, id } };
      const saved = (await tx.chatMessage.findUnique({ where })) as SavedMessage | null;
      const edited = edit(saved ?? undefined);
      if (!edited) return;
      const fields = asJson({ ...saved?.fields, ...ownFields(edited) });
      if (saved) {
        await tx.chatMessage.update({ where, data: { fields, ...(endsTurn && { turnId: null }) } });
        return;
      }
      const { parentId = currentId } = edited as { parentId?: string | null };
      await tx.chatMessage.create({ data: { chatId, id, parentId, fields } });
      await tx.chat.update({ where: { id: chatId }, data: { currentId: id } });
    };
    // A turn that was let in can always save its answer, which has limits of its own.
    return this.change(reach, chatId, write, endsTurn ? Infinity : undefined);
  }

  async show(reach: Reach, id: string, currentId: string): Promise<void> {
    const where = { id, ...ownedWithin(reach), messages: { some: { id: currentId } } };
    const { count } = await this.database.prisma.chat.updateMany({ where, data: { currentId } });
    if (count === 0) throw new NotFoundException('You have no chat with such a message.');
  }

  /** Deletes a message with all that follows from it. */
  deleteMessage(reach: Reach, chatId: string, id: string): Promise<void> {
    return this.change(reach, chatId, async (tx, { currentId }) => {
      const messages = (await tx.chatMessage.findMany({ where: { chatId } })) as SavedMessage[];
      const message = messages.find((one) => one.id === id);
      if (!message) throw new NotFoundException('The chat has no such message.');
      const gone = [id, ...descendantsOf(id, messages)];
      await tx.chatMessage.deleteMany({ where: { chatId, id: { in: gone } } });
      if (!gone.includes(currentId!)) return;
      await tx.chat.update({ where: { id: chatId }, data: { currentId: message.parentId } });
    });
  }

  async delete(reach: Reach, id: string, tx: Transaction = this.database.prisma): Promise<void> {
    const { count } = await tx.chat.deleteMany({ where: { id, ...ownedWithin(reach) } });
    if (count === 0) throw new NoSuchChat();
  }

  /** Touches the chat first, so that changes to it take turns. */
  change<Result>(
    reach: Reach,
    id: string,
    work: (tx: Transaction, chat: Chat) => Promise<Result>,
    megabytes = this.settings.PENSTOCK_MAX_CHAT_MB,
  ): Promise<Result> {
    return this.database.prisma.$transaction(async (tx) => {
      const where = { id, ...ownedWithin(reach) };
      const [chat] = await tx.chat.updateManyAndReturn({ where, data: { updatedAt: new Date() } });
      if (!chat) throw new NoSuchChat();
      const result = await work(tx, chat);
      await weigh(tx, chat, megabytes);
      return result;
    });
  }
}

export function asJson(fields: JsonObject): Prisma.InputJsonObject {
  return storableJson(fields) as Prisma.InputJsonObject;
}

async function save(tx: Transaction, chat: Chat, given: ChatDocument): Promise<void> {
  const document = storableJson(given);
  const { id: _, title, history: _tree, messages: _branch, ...named } = document;
  const history = historyIn(document);
  if (history) await replaceMessages(tx, chat.id, history);
  const fields = asJson({ ...(chat.fields as JsonObject), ...named });
  await tx.chat.update({
    where: { id: chat.id },
    data: { title, fields, currentId: history?.currentId },
  });
}
