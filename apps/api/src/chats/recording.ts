import { afterEvents, isKept, list } from '@penstock/message-events';
import { Fault, isObject, type JsonObject, type PluginEvent } from '@penstock/protocol';
import { MEGABYTE, type Settings } from '@penstock/settings';
import { concernsText, editIn } from '@penstock/turn';
import { extension } from 'mime-types';
import { z } from 'zod';

import { attachment, FileAllowance, type Uploads } from '../files/index.ts';
import type { Requester } from '../identity/caller.ts';
import type { ChatFiles } from './chat-files.ts';
import { type Chats, NoSuchChat } from './chats.ts';
import { labelsIn } from './label-events.ts';

export interface RecordingParts {
  chats: Chats;
  chatFiles: ChatFiles;
  uploads: Uploads;
  settings: Settings;
}

export interface Place {
  by: Requester;
  turnId: string;
  chatId: string;
  messageId: string;
}

const MAX_EVENTS = 10_000;
const inlineFile = z.looseObject({
  url: z.string().startsWith('data:'),
  name: z.string().optional().catch(undefined),
});

/** Saves what a turn's events do to one message of a chat. */
export class Recording {
  private kept: PluginEvent[] = [];
  private count = 0;
  private size = 0;
  private readonly allowance: FileAllowance;

  constructor(
    private readonly parts: RecordingParts,
    private readonly place: Place,
  ) {
    this.allowance = new FileAllowance(parts.settings);
  }

  /** Acts on what cannot wait for `save`, and resolves to the event as its audience should have it. */
  async prepare(event: PluginEvent): Promise<PluginEvent> {
    const { by, chatId } = this.place;
    const labels = labelsIn(event);
    if (labels) await unlessDeleted(this.parts.chats.label(by.caller, chatId, () => labels));
    const prepared = /^(chat:message:)?files$/.test(event.type) ? await this.stored(event) : event;
    this.weigh(prepared);
    return prepared;
  }

  keep(event: PluginEvent): void {
    if (isKept(event)) this.kept.push(event);
  }

  /** Applies the events and then `edit`, unless the message is gone or another turn has taken it. */
  async save(edit?: (message: JsonObject) => JsonObject, { endsTurn = false } = {}): Promise<void> {
    const { by, turnId, chatId, messageId } = this.place;
    const events = this.kept.splice(0);
    if (events.length === 0 && !edit) return;
    await unlessDeleted(
      this.parts.chats.saveMessage(
        by.caller,
        chatId,
        messageId,
        (saved) => {
          if (!saved || (saved.turnId ?? turnId) !== turnId) return undefined;
          const message = afterEvents(saved.fields, events);
          return { ...message, ...edit?.(message) };
        },
        { endsTurn },
      ),
    );
  }

  /** A file that comes as a `data:` URL becomes one of the user's, which only they can download. */
  private async stored(event: PluginEvent): Promise<PluginEvent> {
    if (!isObject(event.data)) return event;
    const files: unknown[] = [];
    for (const file of list(event.data.files)) files.push(await this.store(file));
    return { ...event, data: { ...event.data, files } };
  }

  private async store(entry: unknown): Promise<unknown> {
    const given = inlineFile.safeParse(entry).data;
    // For a `data:` URL, `fetch` is the standard decoder, and touches no network.
    const content = given && (await fetch(given.url).catch(() => undefined));
    if (!content?.body) return entry;
    const contentType = content.headers.get('content-type')!;
    const name = given!.name ?? `file.${extension(contentType) || 'bin'}`;
    const { by, turnId, chatId } = this.place;
    const bytes = new Uint8Array(await content.arrayBuffer());
    this.allowance.spend(bytes.length);
    const made = { name, contentType, bytes: [bytes], meta: { chat_id: chatId } };
    const { text: _, ...file } = await this.parts.uploads.store(by, made, turnId);
    await this.parts.chatFiles.add(by.caller, chatId, [file.id]);
    return { ...given, ...attachment(file), type: given!.type ?? 'file' };
  }

  /** They are kept in memory, and the message must fit in a request when its client saves it. */
  private weigh(event: PluginEvent): void {
    const limit = this.parts.settings.PENSTOCK_MAX_REQUEST_MB;
    // Pipes send these once for each token. A replacement takes the place of the one before it.
    if (concernsText(event) && editIn(event)?.kind === 'replace') return;
    if (event.type !== 'status') this.count++;
    this.size += JSON.stringify(event).length;
    if (this.size <= limit * MEGABYTE && this.count <= MAX_EVENTS) return;
    const most = `${MAX_EVENTS} events, of ${limit} MB in all (PENSTOCK_MAX_REQUEST_MB)`;
    throw new Fault('limit_exceeded', `A saved answer may have at most ${most}.`, { status: 502 });
  }
}

async function unlessDeleted(change: Promise<unknown>): Promise<void> {
  try {
    await change;
  } catch (error) {
    if (!(error instanceof NoSuchChat)) throw error;
  }
}
