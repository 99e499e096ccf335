import { afterEvents, isKept } from '@penstock/message-events';
import type { PluginEvent } from '@penstock/protocol';
import { EventSourceParserStream } from 'eventsource-parser/stream';
import { toast } from 'sonner';

import { ApiError, http, send } from '../../api/client.ts';
import { runScript } from '../answer/frame.ts';
import { type Fields, record, records, text } from '../fields.ts';
import { t } from '../texts.ts';
import { Store } from './store.ts';

export type Question = PluginEvent & { call_id: string };

export interface TurnListeners {
  /** The answer is whole. A title, tags and follow-ups may still come. */
  onAnswer?: () => void;
  onEvent?: (event: PluginEvent) => void;
}

/** Text is drawn at most this often, however fast it comes. */
const DRAW_EVERY_MS = 50;
const TOASTS = new Map([
  ['success', toast.success],
  ['warning', toast.warning],
  ['error', toast.error],
]);

/** A turn or an action as it streams: the message that it writes, and the questions that it asks. */
export class LiveTurn {
  readonly message: Store<Fields>;
  readonly questions = new Store<Question[]>([]);
  /** Known once the response has begun. */
  id?: string;
  /** Resolves at the end, to the error if there was one. */
  readonly ended: Promise<Error | undefined>;
  private readonly connection = new AbortController();
  private draft: Fields;
  private drawing?: ReturnType<typeof setTimeout>;

  /** With no `body`, it joins a turn that is running. */
  constructor(
    path: string,
    body: object | undefined,
    start: Fields,
    private readonly listeners: TurnListeners = {},
  ) {
    this.message = new Store((this.draft = { content: '', ...start, done: false }));
    this.ended = this.follow(path, body).then(
      () => this.end(),
      (error: Error) => this.end(error),
    );
  }

  /** This stops an action, or a turn that is not saved. */
  hangUp(): void {
    this.connection.abort(new ApiError(t('stopped'), 499));
  }

  reply({ call_id: call }: Question, value: unknown): void {
    this.questions.set(this.questions.get().filter((one) => one.call_id !== call));
    const path = { turn: this.id!, call };
    http
      .POST('/api/v1/turns/{turn}/calls/{call}', { params: { path }, body: { value } })
      .catch((error: Error) => toast.error(error.message));
  }

  private async follow(path: string, body?: object): Promise<void> {
    const posted = body && {
      method: 'POST',
      headers: { 'content-type': 'application/json' },
      body: JSON.stringify({ ...body, stream: true, include_events: true }),
    };
    const response = await send(path, { ...posted, signal: this.connection.signal });
    this.id = response.headers.get('x-turn-id')!;
    const reader = response
      .body!.pipeThrough(new TextDecoderStream())
      .pipeThrough(new EventSourceParserStream())
      .getReader();
    for (;;) {
      const { value } = await reader.read().catch(() => ({ value: undefined }));
      this.connection.signal.throwIfAborted();
      if (!value) throw new ApiError(t('cutShort'), 0);
      if (value.data === '[DONE]') return;
      this.take(record(JSON.parse(value.data)));
    }
  }

  private take({ error, event, choices }: Fields): void {
    if (error) {
      const { message, code } = record(error);
      throw new ApiError(text(message), code === 'cancelled' ? 499 : 500);
    }
    if (event) return this.hear(event as PluginEvent);
    const [choice] = records(choices);
    const delta = record(choice?.delta);
    this.edit({
      content: text(this.draft.content) + text(delta.content),
      reasoning: text(this.draft.reasoning) + text(delta.reasoning_content ?? delta.reasoning),
    });
    if (choice?.finish_reason) this.listeners.onAnswer?.();
  }

  private hear(event: PluginEvent): void {
    const data = record(event.data);
    if (event.type === 'execute') {
      void runScript(text(data.code)).then(
        (value) => event.call_id && this.reply(event as Question, value),
      );
    } else if (event.call_id) this.questions.set([...this.questions.get(), event as Question]);
    else if (event.type === 'notification') {
      (TOASTS.get(text(data.type)) ?? toast.info)(text(data.content));
    } else if (event.type === 'replace') this.edit({ content: data.content });
    else if (event.type === 'filter:held') this.edit({ heldBy: data.filters });
    else if (isKept(event)) this.edit(afterEvents(this.draft, [event]));
    this.listeners.onEvent?.(event);
  }

  private edit(fields: Fields): void {
    this.draft = { ...this.draft, ...fields };
    this.drawing ??= setTimeout(() => this.draw(), DRAW_EVERY_MS);
  }

  private draw(): void {
    clearTimeout(this.drawing);
    this.drawing = undefined;
    this.message.set(this.draft);
  }

  private end(error?: Error): Error | undefined {
    this.id ??= error instanceof ApiError ? error.turn : undefined;
    const failure = error && (wasStopped(error) ? { stopped: true } : { error: error.message });
    this.edit({ ...failure, done: true });
    this.draw();
    this.questions.set([]);
    return error;
  }
}

export function wasStopped(error: Error): boolean {
  return error instanceof ApiError && error.status === 499;
}
