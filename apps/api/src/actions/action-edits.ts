import type { JsonObject, PluginEvent } from '@penstock/protocol';
import { concernsText, editIn, type TextEdit } from '@penstock/turn';

import { type Place, Recording, type RecordingParts } from '../chats/recording.ts';

/** Saves what an action does to a chat, by its events and by what it returns. */
export class ActionEdits {
  private readonly recording: Recording;
  private readonly textEdits: TextEdit[] = [];

  constructor(
    private readonly parts: RecordingParts,
    private readonly place: Place,
  ) {
    this.recording = new Recording(parts, place);
  }

  /** Resolves to the event as the caller should have it. */
  async hear(given: PluginEvent): Promise<PluginEvent> {
    const event = await this.recording.prepare(given);
    const edit = concernsText(event) && editIn(event);
    if (edit && edit.kind === 'replace') this.textEdits.length = 0;
    if (edit) this.textEdits.push(edit);
    this.recording.keep(event);
    return event;
  }

  async saveEvents(): Promise<void> {
    const edited = ({ content }: JsonObject): JsonObject => ({
      content: this.textEdits.reduce(
        (whole, { kind, text }) => (kind === 'append' ? whole + text : text),
        typeof content === 'string' ? content : '',
      ),
    });
    await this.recording.save(this.textEdits.length > 0 ? edited : undefined);
  }

  async saveReturned(edits: Map<string, JsonObject>): Promise<void> {
    const { by, chatId } = this.place;
    for (const [id, fields] of edits) {
      await this.parts.chats.saveMessage(by.caller, chatId, id, (saved) => saved && fields);
    }
  }
}
