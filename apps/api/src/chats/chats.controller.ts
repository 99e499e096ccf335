import { randomUUID } from 'node:crypto';

import { Body, Controller, Delete, Get, NotFoundException, Param, Post } from '@nestjs/common';
import { AuditLog } from '@penstock/audit';
import type { Chat } from '@penstock/db';
import type { JsonObject } from '@penstock/protocol';

import { reachOf } from '../access/index.ts';
import { Returns } from '../http/returns.ts';
import {
  type Caller,
  CurrentCaller,
  CurrentRequester,
  type Requester,
} from '../identity/caller.ts';
import { Permit } from '../identity/permit.ts';
import { Answers, StillAnswering } from './answers.ts';
import { attachedTo, ChatFiles } from './chat-files.ts';
import {
  type ChatForm,
  chatForm,
  type ImportForm,
  importForm,
  type MessageForm,
  messageForm,
  type TagForm,
  tagForm,
} from './chat-forms.ts';
import { tagIds } from './chat-search.ts';
import { chatRecord, type ChatView, chatView, documentOf, tagRecords } from './chat-views.ts';
import { type ChatLabels, Chats, type NewChat } from './chats.ts';

@Controller('api/v1/chats')
@Permit('user')
export class ChatsController {
  constructor(
    private readonly chats: Chats,
    private readonly answers: Answers,
    private readonly chatFiles: ChatFiles,
    private readonly audit: AuditLog,
  ) {}

  @Post('new')
  @Returns(chatView)
  create(
    @Body({ schema: chatForm }) form: ChatForm,
    @CurrentRequester() by: Requester,
  ): Promise<ChatView> {
    return this.add(by, form);
  }

  @Post('import')
  async import(
    @Body({ schema: importForm }) form: ImportForm,
    @CurrentRequester() by: Requester,
  ): Promise<JsonObject[]> {
    const records: JsonObject[] = [];
    for (const entry of form.chats) {
      const labels = {
        tags: tagIds(entry.meta?.tags ?? []),
        pinned: entry.pinned ?? false,
        archived: entry.archived ?? false,
        createdAt: entry.created_at ?? undefined,
        updatedAt: entry.updated_at ?? undefined,
      };
      records.push(await this.add(by, entry, labels));
    }
    return records;
  }

  /** An administrator may read another user's chat, on the record. */
  @Get(':id')
  @Returns(chatView)
  async get(
    @Param('id') id: string,
    @CurrentRequester() { caller, actor }: Requester,
  ): Promise<ChatView> {
    const chat = await this.chats.get(reachOf(caller), id);
    if (chat.userId !== caller.id) {
      const detail = { chat_id: id, user_id: chat.userId };
      await this.audit.record({ action: 'chat.read', actor, detail }, 'success');
    }
    return chatRecord(await this.answers.withoutOrphans(chat));
  }

  @Post(':id')
  @Returns(chatView)
  async update(
    @Param('id') id: string,
    @Body({ schema: chatForm }) { chat }: ChatForm,
    @CurrentCaller() caller: Caller,
  ): Promise<ChatView> {
    return chatRecord(await this.chats.update(caller, id, chat));
  }

  @Delete(':id')
  async delete(
    @Param('id') id: string,
    @CurrentRequester() { caller, actor }: Requester,
  ): Promise<boolean> {
    const owner = await this.chats.ownerOf(reachOf(caller), id);
    const event = { action: 'chat.delete', actor, detail: { chat_id: id } };
    await this.answers.deleting(owner, () =>
      this.audit.change(event, (tx) => this.chats.delete(owner, id, tx)),
    );
    return true;
  }

  @Delete()
  async deleteAll(@CurrentRequester() { caller, actor }: Requester): Promise<boolean> {
    await this.answers.deleting(caller, () =>
      this.audit.change({ action: 'chat.delete_all', actor }, (tx) =>
        tx.chat.deleteMany({ where: { userId: caller.id } }),
      ),
    );
    return true;
  }

  @Post(':id/clone')
  async clone(@Param('id') id: string, @CurrentRequester() by: Requester): Promise<ChatView> {
    const chat = await this.chats.get(by.caller, id);
    const copy = { ...documentOf(chat), title: `Copy of ${chat.title}`, originalChatId: id };
    return this.add(
      by,
      { chat: copy },
      { tags: chat.tags },
      await this.chatFiles.idsIn(by.caller, id),
    );
  }

  @Post(':id/pin')
  pin(@Param('id') id: string, @CurrentCaller() caller: Caller): Promise<ChatView> {
    return this.label(caller, id, ({ pinned }) => ({ pinned: !pinned }));
  }

  @Get(':id/pinned')
  async isPinned(@Param('id') id: string, @CurrentCaller() caller: Caller): Promise<boolean> {
    return (await this.chats.get(caller, id)).pinned;
  }

  @Post(':id/archive')
  archive(@Param('id') id: string, @CurrentCaller() caller: Caller): Promise<ChatView> {
    return this.label(caller, id, ({ archived }) => ({ archived: !archived }));
  }

  @Get(':id/tags')
  async tags(@Param('id') id: string, @CurrentCaller() caller: Caller): Promise<JsonObject[]> {
    return tagRecords(await this.chats.get(caller, id));
  }

  @Post(':id/tags')
  async addTag(
    @Param('id') id: string,
    @Body({ schema: tagForm }) { name }: TagForm,
    @CurrentCaller() caller: Caller,
  ): Promise<JsonObject[]> {
    return tagRecords(
      await this.chats.label(caller, id, ({ tags }) => ({ tags: [...tags, name] })),
    );
  }

  @Delete(':id/tags')
  async removeTag(
    @Param('id') id: string,
    @Body({ schema: tagForm }) { name }: TagForm,
    @CurrentCaller() caller: Caller,
  ): Promise<JsonObject[]> {
    const [unwanted] = tagIds([name]);
    const without = ({ tags }: Chat): ChatLabels => ({
      tags: tags.filter((tag) => tag !== unwanted),
    });
    return tagRecords(await this.chats.label(caller, id, without));
  }

  @Post(':id/messages/:message')
  async editMessage(
    @Param('id') id: string,
    @Param('message') message: string,
    @Body({ schema: messageForm }) { content }: MessageForm,
    @CurrentCaller() caller: Caller,
  ): Promise<ChatView> {
    await this.chats.saveMessage(caller, id, message, (saved) => {
      if (!saved) throw new NotFoundException('The chat has no such message.');
      if (saved.turnId) throw new StillAnswering();
      return { content };
    });
    return chatRecord(await this.chats.get(caller, id));
  }

  /** Shows the branch that ends at this message. */
  @Post(':id/messages/:message/show')
  async showMessage(
    @Param('id') id: string,
    @Param('message') message: string,
    @CurrentCaller() caller: Caller,
  ): Promise<boolean> {
    await this.chats.show(caller, id, message);
    return true;
  }

  @Delete(':id/messages/:message')
  async deleteMessage(
    @Param('id') id: string,
    @Param('message') message: string,
    @CurrentCaller() caller: Caller,
  ): Promise<ChatView> {
    await this.answers.deleting(caller, () => this.chats.deleteMessage(caller, id, message));
    return chatRecord(await this.chats.get(caller, id));
  }

  private async add(
    { caller, actor }: Requester,
    { chat }: ChatForm,
    labels?: NewChat,
    fileIds?: string[],
  ): Promise<ChatView> {
    const id = randomUUID();
    const event = { action: 'chat.create', actor, detail: { chat_id: id } };
    const saved = await this.audit.attempt(event, () =>
      this.chats.create(caller, chat, { ...labels, id }),
    );
    await this.chatFiles.add(caller, id, fileIds ?? attachedTo(saved.messages));
    return chatRecord(saved);
  }

  private async label(
    caller: Caller,
    id: string,
    labels: (chat: Chat) => ChatLabels,
  ): Promise<ChatView> {
    await this.chats.label(caller, id, labels);
    return chatRecord(await this.chats.get(caller, id));
  }
}
