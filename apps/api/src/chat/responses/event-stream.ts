import {
  type ChatRequest,
  type Chunk,
  type Envelope,
  envelopeOf,
  onlyText,
  type PluginEvent,
  textChunk,
} from '@penstock/protocol';
import type { Conclusion } from '@penstock/turn';
import type { FastifyReply } from 'fastify';

import type { ErrorDescription } from '../../http/errors.ts';
import { refuse, TURN_HEADER, type TurnResponse } from './turn-response.ts';

const KEEP_ALIVE_MS = 10_000;
/** A saved chat's turn does not wait for its readers, so one this far behind must rejoin. */
const MAX_UNREAD_BYTES = 64 * 2 ** 20;
const DONE = 'data: [DONE]\n\n';

const HEADERS = {
  'content-type': 'text/event-stream; charset=utf-8',
  'cache-control': 'no-cache, no-transform',
  'x-accel-buffering': 'no',
};

/** A streamed answer. Its headers wait for the first chunk, so an early failure has its own status. */
export class EventStream implements TurnResponse {
  readonly streamed = true;
  readonly takesEvents: boolean;
  private readonly envelope: Envelope;
  /** What stands before and after the text, in the frame of a chunk that holds only that. */
  private readonly aroundText: [string, string];
  private readonly keepAlive = setInterval(() => this.write(': keep-alive\n\n'), KEEP_ALIVE_MS);
  private drained?: Promise<void>;
  private begun = false;
  private ended = false;

  constructor(
    private readonly id: string,
    private readonly request: Pick<
      ChatRequest,
      'model' | 'n' | 'include_events' | 'stream_options'
    >,
    private readonly reply: FastifyReply,
  ) {
    this.takesEvents = request.include_events ?? false;
    this.envelope = envelopeOf(id, request.model);
    const empty = this.frame(textChunk(''));
    const at = empty.indexOf('""');
    this.aroundText = [empty.slice(0, at), empty.slice(at + 2)];
  }

  begin(): void {
    if (this.begun || this.ended) return;
    this.begun = true;
    const choices = Array.from({ length: this.request.n ?? 1 }, (_, index) => ({
      index,
      delta: { role: 'assistant', content: '' },
      finish_reason: null,
    }));
    this.reply.hijack().raw.writeHead(200, { ...HEADERS, [TURN_HEADER]: this.id });
    this.reply.raw.write(this.frames(choices.map((choice) => ({ choices: [choice] }))));
  }

  chunks(chunks: Chunk[]): Promise<void> | void {
    this.write(this.frames(chunks));
    return this.drained;
  }

  event(event: PluginEvent): Promise<void> | void {
    if (this.takesEvents) return this.chunks([{ choices: [], event }]);
  }

  conclude(conclusion: Conclusion): void {
    const { usage } = conclusion;
    const chunks = conclusion.lastChunks();
    // A client that did not ask for usage may not expect a chunk without choices.
    if (usage && this.request.stream_options?.include_usage) chunks.push({ choices: [], usage });
    else if (usage) chunks.at(-1)!.usage = usage;
    if (this.takesEvents) this.write(this.frames(chunks));
    else this.close(this.frames(chunks) + DONE);
  }

  end(): void {
    if (!this.ended) this.close(DONE);
  }

  /** Without `[DONE]`, so that no client takes what came before for the whole answer. */
  fail(error: ErrorDescription): void {
    if (this.begun)
      return this.close(`data: ${JSON.stringify({ id: this.id, ...error.body })}\n\n`);
    this.stop();
    refuse(this.reply, this.id, error);
  }

  private frames(chunks: Chunk[]): string {
    const [before, after] = this.aroundText;
    let frames = '';
    for (const chunk of chunks) {
      const text = onlyText(chunk);
      frames += text === undefined ? this.frame(chunk) : before + JSON.stringify(text) + after;
    }
    return frames;
  }

  private frame(chunk: Chunk): string {
    return `data: ${JSON.stringify(Object.assign(chunk, this.envelope))}\n\n`;
  }

  private write(text: string): void {
    if (this.ended) return;
    this.begin();
    const { raw } = this.reply;
    if (raw.writableLength > MAX_UNREAD_BYTES) raw.destroy();
    if (raw.write(text) || this.drained) return;
    this.drained = new Promise((resolve) =>
      raw.once('drain', () => resolve((this.drained = undefined))),
    );
  }

  private close(text: string): void {
    this.begin();
    this.stop();
    this.reply.raw.end(text);
  }

  private stop(): void {
    this.ended = true;
    clearInterval(this.keepAlive);
  }
}
