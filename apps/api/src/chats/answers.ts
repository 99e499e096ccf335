import { randomUUID } from 'node:crypto';

import { ConflictException, Injectable } from '@nestjs/common';
import { Database, type Prisma } from '@penstock/db';
import { type ChatRequest, epochSeconds, Fault, type JsonObject } from '@penstock/protocol';
import { z } from 'zod';

import { Files, isPicture } from '../files/index.ts';
import { TurnRegistry } from '../turns/turn-registry.ts';
import { attachedTo, ChatFiles } from './chat-files.ts';
import { asJson, Chats, type SavedChat } from './chats.ts';
import { branchTo, type SavedMessage } from './history.ts';
import { asSent, placementForm, questionOf, searchedIn, withoutWithheld } from './placement.ts';

const LOST = { content: 'The server stopped before the answer was complete.', code: 'worker_lost' };

/** Where in a chat an answer goes, and the request that it answers. */
export interface Placement {
  request: ChatRequest & { id: string };
  question?: SavedMessage;
  answer: SavedMessage;
  /** The answer that this one overwrites or continues, if that has any text. */
  earlier?: JsonObject;
}

/** The messages that turns write. */
@Injectable()
export class Answers {
  constructor(
    private readonly chats: Chats,
    private readonly files: Files,
    private readonly chatFiles: ChatFiles,
    private readonly turns: TurnRegistry,
    private readonly database: Database,
  ) {}

  /** The chat that a request to one of the chat routes names. */
  async chatOf(owner: { id: string }, id: string): Promise<SavedChat> {
    const chat = await this.chats.find(owner, id);
    if (chat) return this.withoutOrphans(chat);
    const hint = 'The `chat_id` of one that is not saved starts with "local:".';
    throw new Fault('forbidden', `You have no such chat. ${hint}`, { status: 404 });
  }

  /** Works out the answer's place, and changes nothing yet. */
  async place(owner: { id: string }, body: ChatRequest): Promise<Placement> {
    const { data: given, error } = placementForm.safeParse(body);
    if (error) throw new Fault('invalid_request', z.prettifyError(error));
    const chat = await this.chatOf(owner, body.chat_id!);
    const id = given.id ?? randomUUID();
    const known = chat.messages.find((one) => one.id === id);
    if (known?.turnId) throw new StillAnswering();
    const { parentId, question } = questionOf(body, given, chat, known);
    if (id === parentId || (known && known.fields.role !== 'assistant')) {
      throw new Fault('invalid_request', "`id` must be new to the chat, or an answer's.");
    }

    const continued = !given.user_message && body.messages.at(-1)!.role === 'assistant';
    const fresh = { role: 'assistant', content: '', timestamp: epochSeconds(Date.now()) };
    const kept =
      continued && known ? { ...known.fields, error: undefined, withheld: undefined } : fresh;
    const answer = { id, parentId, fields: { ...kept, model: body.model, done: false } };
    const placed = { question, answer, earlier: known?.fields.content ? known.fields : undefined };
    if (!given.user_message) return { ...placed, request: { ...body, id } };

    const branch = withoutWithheld(
      branchTo(parentId, question ? [...chat.messages, question] : chat.messages),
    );
    const { user_message: _, ...rest } = body;
    const system = body.messages.filter(({ role }) => role === 'system');
    const saved = await this.filesOf(chat, branch, question);
    const files = body.files ?? [
      ...saved.map(({ id: file }) => ({ id: file })),
      ...searchedIn(branch),
    ];
    const pictures = new Set(saved.filter(isPicture).map((file) => file.id));
    const messages = [...system, ...branch.flatMap((one) => asSent(one, pictures))];
    return { ...placed, request: { ...rest, id, messages, files } };
  }

  /** Saves the question, and the answer as one that this turn is writing. */
  async begin(owner: { id: string }, turnId: string, placed: Placement): Promise<void> {
    const chatId = placed.request.chat_id!;
    const row = ({ fields, ...rest }: SavedMessage): Prisma.ChatMessageCreateManyInput => ({
      ...rest,
      chatId,
      fields: asJson(fields),
    });
    const { request, question, answer } = placed;
    await this.chats.change(owner, chatId, async (tx) => {
      if (question) await tx.chatMessage.createMany({ data: row(question), skipDuplicates: true });
      await tx.chatMessage.createMany({ data: row(answer), skipDuplicates: true });
      const { count } = await tx.chatMessage.updateMany({
        where: { chatId, id: answer.id, turnId: null },
        data: { fields: asJson({ ...answer.fields, turn: turnId }), turnId },
      });
      if (count === 0) throw new StillAnswering();
      await tx.chat.update({ where: { id: chatId }, data: { currentId: answer.id } });
    });
    const attached = attachedTo([{ fields: request }, ...(question ? [question] : [])]);
    await this.chatFiles.add(owner, chatId, attached);
  }

  /** Carries out a deletion among the owner's chats, and stops the turns whose answers it took. */
  async deleting(owner: { id: string }, deletion: () => Promise<unknown>): Promise<void> {
    const { chatMessage } = this.database.prisma;
    const open = await chatMessage.findMany({
      where: { turnId: { not: null }, chat: { userId: owner.id } },
      omit: { fields: true },
    });
    await deletion();
    await Promise.allSettled(
      open.map(async ({ chatId, id, turnId }) => {
        if ((await chatMessage.count({ where: { chatId, id } })) > 0) return;
        await this.turns.stop(turnId!, { id: owner.id, role: 'user' });
      }),
    );
  }

  /** Closes, as failed, the answers whose replica died. */
  async withoutOrphans(chat: SavedChat): Promise<SavedChat> {
    const open = chat.messages.filter(({ turnId }) => turnId);
    let outdated = false;
    for (const { id, turnId, fields } of open) {
      if (await this.turns.mayBeRunning(turnId!)) continue;
      outdated = true;
      // A turn that has ended since the chat was read has given up the message, and is not matched.
      await this.database.prisma.chatMessage.updateMany({
        where: { chatId: chat.id, id, turnId },
        data: { turnId: null, fields: asJson({ ...fields, done: true, error: LOST }) },
      });
    }
    return outdated ? this.chats.get({ id: chat.userId }, chat.id) : chat;
  }

  /** The files of a branch's questions. One that has been deleted since does not end the chat. */
  private async filesOf(
    chat: SavedChat,
    branch: SavedMessage[],
    question?: SavedMessage,
  ): Promise<{ id: string; contentType: string }[]> {
    const ids = attachedTo(branch.filter(({ fields }) => fields.role === 'user'));
    if (ids.length === 0) return [];
    const owner = { id: chat.userId };
    const fresh = attachedTo(question ? [question] : []);
    const trusted = [...(await this.chatFiles.idsIn(owner, chat.id)), ...fresh];
    const left = new Map((await this.files.list(owner, trusted)).map((file) => [file.id, file]));
    return ids.flatMap((id) => left.get(id) ?? []);
  }
}

export class StillAnswering extends ConflictException {
  constructor() {
    super('That message is still being written.');
  }
}
