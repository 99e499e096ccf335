import {
  type ChatRequest,
  type Chunk,
  Fault,
  finishChunk,
  type JsonObject,
  type PluginEvent,
  textChunk,
} from '@penstock/protocol';

import { offeredNames } from '../request/model-request.ts';
import type { Listener, Stage } from '../stage.ts';
import type { ToolCall } from './call-assembly.ts';
import { type Conclusion, conclude, totalUsage } from './conclusion.ts';
import { Delivery } from './delivery.ts';
import { Reply } from './reply.ts';
import { Sequencer } from './sequencer.ts';
import { concernsText, editIn, type TextEdit } from './text-events.ts';
import { withoutToolText } from './tool-events.ts';

type Work<Result> = (listener: Listener) => Promise<Result>;

/** The answer as it grows. All its text, from models and events alike, passes the stream hooks. */
export class Answer {
  private readonly sequencer: Sequencer;
  private readonly replies: Reply[] = [];
  private readonly delivery: Delivery;
  private current?: Reply;
  private text = '';
  private size = 0;
  private deferredSize = 0;
  private readonly maxSize: number;
  /** Set between rounds, so that their texts do not run together. */
  private paragraphDue = false;
  /** Whether a stream hook may be holding back the end of an event's text. */
  private tailPending = false;
  private editing = false;
  private deferred?: PluginEvent[];

  constructor(private readonly stage: Stage) {
    this.maxSize = stage.limits.PENSTOCK_MAX_REQUEST_MB * 2 ** 20;
    this.sequencer = new Sequencer((chunks) => this.absorb(chunks), stage.limits);
    this.delivery = new Delivery(stage);
    stage.filters.onEvent((event, during) => {
      if (concernsText(event) && this.deferred) this.defer(event);
      // A stream hook that answered an event's text with more text would never come to an end.
      else if (!(concernsText(event) && this.editing && during === 'stream'))
        void this.event(event);
    });
  }

  private get held(): boolean {
    return this.stage.filters.outlets === 'hold';
  }

  /** Lets a tool's events into the answer. */
  async hear<Result>(work: Work<Result>): Promise<Result> {
    const listener: Listener = (output) =>
      'event' in output ? this.event(output.event) : this.sequencer.push(output.chunks);
    const result = await Promise.race([this.sequencer.failure, work(listener)]);
    await this.sequencer.settled();
    return result;
  }

  async hearModel(request: ChatRequest, call: Work<void>): Promise<Reply> {
    await this.sequencer.settled();
    this.paragraphDue ||= this.replies.length > 0;
    const reply = (this.current = new Reply(offeredNames(request)));
    this.replies.push(reply);
    let finishReason: string | undefined;
    await this.hear((listener) =>
      call((output) => {
        if ('chunks' in output) finishReason = reasonIn(output.chunks) ?? finishReason;
        return listener(output);
      }),
    );
    // A stream hook may have dropped the chunk that said it.
    reply.main.finishReason ??= finishReason;
    this.current = undefined;
    this.paragraphDue = true;
    return reply;
  }

  /** A model call whose words are not for the caller. Only its usage counts. */
  async overhear(call: Work<void>): Promise<Reply> {
    const [reply, bill] = [new Reply(), new Reply()];
    await call((output) => {
      if ('chunks' in output) for (const chunk of output.chunks) this.count(chunk, reply);
    });
    bill.usage = reply.usage;
    this.replies.push(bill);
    return reply;
  }

  /** The answer as outlets read it. */
  async draft(): Promise<JsonObject> {
    await this.flushTail();
    this.paragraphDue = false;
    const finishReason = this.replies.at(-1)!.main.finishReason;
    return { content: this.text, usage: totalUsage(this.replies), finish_reason: finishReason };
  }

  /** Adopts the outlets' text. What they emit as events follows it, unless the answer is held. */
  async revise(outlets: () => Promise<string>): Promise<void> {
    const emitted: PluginEvent[] = (this.deferred = []);
    this.text = await outlets();
    this.deferred = undefined;
    if (!this.held && emitted.length > 0) {
      void this.sequencer.push(() => this.delivery.extend(this.text));
      for (const event of emitted) void this.event(event);
    }
    await this.flushTail();
  }

  conclude(forCaller: (call: ToolCall) => boolean): Conclusion {
    const { replies, text, held } = this;
    return conclude({ replies, text, held, forCaller, unsent: this.delivery.remainder(text) });
  }

  private defer(event: PluginEvent): void {
    this.deferredSize += JSON.stringify(event).length;
    if (this.deferredSize > this.maxSize) this.sequencer.abort(this.tooLarge());
    else this.deferred!.push(event);
  }

  private event(event: PluginEvent): Promise<void> | void {
    if (!concernsText(event)) {
      const shown = this.held ? withoutToolText(event) : event;
      return shown && this.sequencer.pushEvent(shown, () => this.stage.audience.event(shown));
    }
    const edit = editIn(event);
    return edit && this.sequencer.pushEvent(event, () => this.edit(edit));
  }

  private async edit({ kind, text }: TextEdit): Promise<void> {
    this.editing = true;
    if (kind === 'append') {
      await this.absorb([textChunk(text)]);
      this.tailPending = true;
    } else {
      await this.hooked([finishChunk('stop')]);
      const chunks = await this.hooked([textChunk(text), finishChunk('stop')]);
      this.text = chunks.map(({ choices }) => choices[0]?.delta.content ?? '').join('');
      await this.delivery.replaced(this.text);
    }
    this.editing = false;
  }

  private async flushTail(): Promise<void> {
    await this.sequencer.settled();
    if (this.tailPending) void this.sequencer.push([finishChunk('stop')]);
    await this.sequencer.settled();
  }

  private absorb(raw: Chunk[]): Promise<void> | void {
    if (this.tailPending && reasonIn(raw)) this.tailPending = false;
    const chunks = this.hooked(raw);
    return Array.isArray(chunks) ? this.adopt(chunks) : chunks.then(this.adopt);
  }

  private readonly adopt = (chunks: Chunk[]): Promise<void> | void => {
    for (const chunk of chunks) {
      this.count(chunk, this.current);
      const delta = chunk.choices.find(({ index }) => index === 0)?.delta;
      if (!delta?.content) continue;
      if (this.paragraphDue && /\S$/.test(this.text.slice(-1)) && /^\S/.test(delta.content)) {
        delta.content = `\n\n${delta.content}`;
      }
      this.paragraphDue = false;
      this.text += delta.content;
    }
    this.stage.audience.begin();
    return this.delivery.chunks(chunks);
  };

  private hooked(chunks: Chunk[]): Promise<Chunk[]> | Chunk[] {
    return this.stage.filters.stream?.(chunks) ?? chunks;
  }

  /** An answer must fit in the request of the next turn, which also bounds what is kept here. */
  private count(chunk: Chunk, reply: Reply | undefined): void {
    reply?.add(chunk);
    for (const { delta } of chunk.choices) {
      for (const value of Object.values(delta)) {
        this.size += typeof value === 'string' ? value.length : JSON.stringify(value ?? 0).length;
      }
    }
    if (this.size > this.maxSize) throw this.tooLarge();
  }

  private tooLarge(): Fault {
    const limit = this.stage.limits.PENSTOCK_MAX_REQUEST_MB;
    const message = `An answer may be at most ${limit} MB (PENSTOCK_MAX_REQUEST_MB).`;
    return new Fault('limit_exceeded', message, { status: 502 });
  }
}

function reasonIn(chunks: Chunk[]): string | undefined {
  return (
    chunks.findLast(({ choices }) => choices[0]?.finish_reason)?.choices[0]?.finish_reason ??
    undefined
  );
}
