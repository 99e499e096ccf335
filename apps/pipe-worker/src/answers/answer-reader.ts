import { checkOutputSize, outputTooLarge } from '@penstock/plugin-runtime';
import {
  type Chunk,
  chunk,
  compiled,
  Fault,
  finishChunk,
  isObject,
  type JsonObject,
  jsonObject,
  pack,
  type PackedChunk,
  type PackedOutput,
  parsedJson,
  type PluginEvent,
  pluginEvent,
  textChunk,
  unpack,
} from '@penstock/protocol';
import type { Pace, Served } from '@penstock/rpc';
import { MEGABYTE, type Settings } from '@penstock/settings';
import { createParser } from 'eventsource-parser';

import { reportedError } from './reported-error.ts';

export const CUT_SHORT = new Fault('provider_error', "The model's answer was cut short.");

const EVENT = 'One piece of an answer';

export interface ReaderOptions {
  settings: Pick<Settings, 'PENSTOCK_MAX_OUTPUT_MB'>;
  scrub: (text: string) => string;
  /** Only a plugin may put events among its chunks. */
  allowEvents: boolean;
}

/** Turns an answer, in whatever form it comes, into chunks. Every choice ends with a reason. */
export class AnswerReader {
  private readonly parser: ReturnType<typeof createParser>;
  /** For each choice seen, whether its latest chunk finished it. */
  private readonly finished = new Map<number, boolean>();
  private pending: PackedChunk[] = [];
  private behind?: Promise<void> | void;
  /** Whether the answer opened as providers' streams do, and so should end as they do. */
  isProviderStream = false;
  private sawDone = false;
  private spoken = false;
  private isFlushDue = false;
  /** Chunks have been lost, as when they nest too deeply to be encoded, so none may follow. */
  private hasGap = false;

  constructor(
    private readonly call: Pick<Served<PackedOutput>, 'send'>,
    private readonly options: ReaderOptions,
  ) {
    this.parser = createParser({
      maxBufferSize: options.settings.PENSTOCK_MAX_OUTPUT_MB * MEGABYTE,
      onEvent: ({ data }) => this.data(data),
      onError: ({ type }) => {
        if (type === 'max-buffer-size-exceeded') throw outputTooLarge(EVENT, options.settings);
      },
    });
  }

  /** Whether the source has said that its answer is whole. */
  get complete(): boolean {
    return this.sawDone || (this.finished.size > 0 && [...this.finished.values()].every(Boolean));
  }

  text(content: string): void {
    checkOutputSize(EVENT, content.length, this.options.settings);
    if (content !== '') this.add(textChunk(content));
  }

  /** Part of an event stream, cut anywhere. */
  sse(text: string): void {
    this.parser.feed(text);
  }

  /** The JSON of one event, or of a whole response. */
  data(text: string): void {
    const trimmed = text.trim();
    if (trimmed === '[DONE]') this.sawDone = true;
    else if (trimmed !== '') this.document(this.parse(text));
  }

  /** A chunk, a completion or an error. */
  document(document: JsonObject): void {
    if (document.error || document.object === 'error') {
      throw reportedError(document, this.options.scrub);
    }
    if ('event' in document) {
      const { event, ...rest } = document;
      const emitted = this.options.allowEvents ? pluginEvent.safeParse(event).data : undefined;
      if (emitted) this.event(emitted);
      return this.document(rest);
    }
    const { data, error } = compiled(chunk).safeParse(asChunk(document));
    if (error) throw malformed();
    this.add(data);
  }

  event(event: PluginEvent): void {
    void this.flush();
    this.send({ event }, 'prompt');
  }

  /** As `flush`, once all that one read of the socket has brought can go along. */
  flushSoon(): Promise<void> | void {
    if (this.hasGap) throw malformed();
    if (!this.isFlushDue) process.nextTick(this.flushUnattended);
    this.isFlushDue = true;
    return this.behind;
  }

  /** Sends what has been read. Returns a promise if the receiver is behind. */
  flush(): Promise<void> | void {
    if (this.hasGap) throw malformed();
    this.isFlushDue = false;
    const chunks = this.pending;
    if (chunks.length === 0) return this.behind;
    this.pending = [];
    // The first words are what a person waits for. The rest can travel with other turns'.
    const urgent = !this.spoken && chunks.map(unpack).some(saysSomething);
    this.spoken ||= urgent;
    this.send({ chunks }, urgent ? 'unhurried' : 'lazy');
    return this.behind;
  }

  /** Gives a last chunk to each choice that lacks one, for stream hooks to flush their tails on. */
  finish(): void {
    if (this.finished.size === 0) this.finished.set(0, false);
    for (const [index, done] of this.finished) if (!done) this.add(finishChunk('stop', index));
    void this.flush();
  }

  /** An exception here would end the process. The next read, or the end, reports the failure. */
  private readonly flushUnattended = (): void => {
    try {
      void this.flush();
    } catch {
      this.hasGap = true;
    }
  };

  /** A promise that has settled must not be handed out again: its reader would wait on it in a loop. */
  private send(output: PackedOutput, pace: Pace): void {
    const behind = this.call.send(output, pace);
    this.behind = behind && behind.then(() => (this.behind = undefined));
  }

  private add(added: Chunk): void {
    if (this.finished.size === 0)
      this.isProviderStream = !!(added.id && added.choices[0]?.delta.role);
    for (const { index, delta, finish_reason: reason } of added.choices) {
      if (reason) this.finished.set(index, true);
      else if (delta.content || !this.finished.has(index)) this.finished.set(index, false);
    }
    this.pending.push(pack(added));
  }

  private parse(text: string): JsonObject {
    checkOutputSize(EVENT, text.length, this.options.settings);
    const value = parsedJson(text);
    if (!isObject(value)) throw malformed();
    return value;
  }
}

function saysSomething({ choices }: Chunk): boolean {
  return choices.some(({ delta, finish_reason: reason }) => delta.content || reason);
}

export function malformed(): Fault {
  return new Fault('provider_error', "The model's answer is not in its provider's format.");
}

/** A completion is one chunk, with each choice's whole message as its delta. */
function asChunk(document: JsonObject): JsonObject {
  const { choices } = document;
  if (!Array.isArray(choices) || !choices.some((choice?: JsonObject) => choice?.message)) {
    return document;
  }
  const converted = choices.map((choice: unknown, index) => {
    const { message, ...rest } = jsonObject.catch({}).parse(choice);
    const calls = jsonObject.catch({}).parse(message).tool_calls;
    const numbered = Array.isArray(calls) && {
      tool_calls: calls.map((call: object, position) => ({ ...call, index: position })),
    };
    return { index, delta: { ...(message as object), ...numbered }, ...rest };
  });
  return { ...document, choices: converted };
}
