import { log } from '@penstock/logging';
import type { ChatRequest, Chunk, JsonObject, PluginEvent } from '@penstock/protocol';
import { type Conclusion, editIn, withoutToolText } from '@penstock/turn';

import type { Placement } from '../../chats/answers.ts';
import { Recording } from '../../chats/recording.ts';
import type { ErrorDescription } from '../../http/errors.ts';
import type { Requester } from '../../identity/caller.ts';
import { Broadcast } from '../../turns/broadcast.ts';
import type { PlannedFilter } from '../../turns/planning/performers.ts';
import { holders } from '../../turns/running/steps.ts';
import type { TurnResponse } from '../responses/turn-response.ts';
import type { Keeper } from '../running-turn.ts';
import type { SavingParts } from './saving-parts.ts';

/**
 * The response to a turn of a saved chat. It stands where the caller does, so it can only save what
 * they may see. The turn does not wait for the caller, who may leave and join again.
 */
export class SavedResponse implements TurnResponse, Keeper {
  readonly streamed: boolean;
  readonly takesEvents: boolean;
  readonly broadcast: Broadcast;
  private placement!: Placement;
  private by!: Requester;
  private recording?: Recording;
  private beginning?: Promise<void>;
  private filters: readonly PlannedFilter[] = [];
  private withheld = true;
  private begun = false;
  private concluded = false;
  private text = '';
  private reasoning = '';

  constructor(
    private readonly turnId: string,
    private readonly body: ChatRequest,
    private readonly caller: TurnResponse,
    private readonly parts: SavingParts,
  ) {
    ({ streamed: this.streamed, takesEvents: this.takesEvents } = caller);
    this.broadcast = new Broadcast(body.model);
  }

  /** If so, nothing is saved that the outlets have not read, even though the caller saw it. */
  private get outletsEdit(): boolean {
    return this.filters.some(({ plugin }) => plugin.description.outletEdits);
  }

  async place(by: Requester): Promise<ChatRequest> {
    this.by = by;
    this.placement = await this.parts.answers.place(by.caller, this.body);
    return this.placement.request;
  }

  open(filters: readonly PlannedFilter[]): Promise<void> {
    this.filters = filters;
    const { by, turnId, placement, parts } = this;
    const place = { by, turnId, chatId: this.body.chat_id!, messageId: placement.answer.id };
    return (this.beginning = parts.answers.begin(by.caller, turnId, placement).then(() => {
      this.recording = new Recording(parts, place);
    }));
  }

  reachModel(): void {
    this.withheld = false;
  }

  begin(): void {
    if (this.begun) return;
    this.begun = true;
    this.caller.begin();
    const filters = holders(this.filters).map(({ plugin }) => ({
      id: plugin.id,
      name: 'name' in plugin ? plugin.name : plugin.id,
    }));
    if (filters.length > 0) this.announce({ type: 'filter:held', data: { filters } });
  }

  chunks(chunks: Chunk[]): void {
    for (const { choices } of chunks) {
      const delta = choices.find(({ index }) => index === 0)?.delta;
      const thought = delta?.reasoning_content ?? delta?.reasoning;
      this.text += delta?.content ?? '';
      if (typeof thought === 'string') this.reasoning += thought;
    }
    this.broadcast.publish(chunks);
    void this.caller.chunks(chunks);
  }

  async event(given: PluginEvent): Promise<void> {
    if (given.call_id) return this.announce(given);
    if (given.type === 'replace') this.text = editIn(given)!.text;
    const event = await this.recording!.prepare(given);
    const kept = this.outletsEdit ? withoutToolText(event) : event;
    if (kept) this.recording!.keep(kept);
    if (this.concluded) await this.recording!.save();
    this.announce(event);
  }

  async conclude(conclusion: Conclusion): Promise<void> {
    const { text, usage } = conclusion;
    const content = await this.save(text, { usage });
    this.concluded = true;
    this.announceToPlatform('chat.finished');
    const last = conclusion.lastChunks();
    const shown = this.text + (last[0]?.choices[0]?.delta.content ?? '');
    if (shown !== text) {
      const messages = [{ id: this.placement.answer.id, content }];
      this.announce({ type: 'chat:outlet', data: { messages } });
    }
    this.broadcast.publish([...last, ...(usage ? [{ choices: [], usage }] : [])]);
    await this.caller.conclude(conclusion);
  }

  end(): void {
    this.broadcast.end(null);
    this.caller.end();
  }

  async fail(error: ErrorDescription): Promise<void> {
    const { message: content, code } = error.body.error;
    try {
      await this.beginning?.catch(() => {});
      if (!this.recording) return;
      const stopped = error.status === 499;
      const outcome = stopped ? { stopped } : { error: { content, code } };
      const text = this.outletsEdit ? '' : this.text;
      const { earlier } = this.placement;
      if (earlier && !text) await this.finish(earlier);
      else await this.save(text, { ...outcome, ...(this.withheld && { withheld: true }) });
      this.announceToPlatform('chat.failed', { code });
    } catch (cause) {
      log.error({ turn_id: this.turnId, reason: String(cause) }, 'Could not save a failed turn');
    } finally {
      this.broadcast.end(error);
      await this.caller.fail(error);
    }
  }

  private async save(text: string, outcome: JsonObject): Promise<string> {
    const { content: before } = this.placement.answer.fields;
    const content = (typeof before === 'string' ? before : '') + text;
    const reasoning = this.reasoning && !this.outletsEdit ? { reasoning: this.reasoning } : {};
    await this.finish({ content, ...reasoning, ...outcome });
    return content;
  }

  private finish(fields: JsonObject): Promise<void> {
    return this.recording!.save(() => ({ ...fields, done: true }), { endsTurn: true });
  }

  private announce(event: PluginEvent): void {
    this.broadcast.publish([{ choices: [], event }]);
    void this.caller.event(event);
  }

  private announceToPlatform(name: string, more: JsonObject = {}): void {
    const { chat_id, id: message_id, model } = this.placement.request;
    const data = { chat_id, message_id, model, turn_id: this.turnId, ...more };
    this.parts.events.publish({ name, actor: this.by.actor, subject: chat_id, data });
  }
}
