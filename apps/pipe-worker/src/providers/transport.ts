import { Inject, Injectable, type OnApplicationShutdown, type OnModuleInit } from '@nestjs/common';
import { outboundDispatcher, userAgent } from '@penstock/outbound';
import { checkOutputSize } from '@penstock/plugin-runtime';
import { Fault } from '@penstock/protocol';
import { SETTINGS, type Settings } from '@penstock/settings';
import { type Dispatcher, fetch, type RequestInit } from 'undici';

import type { AnswerReader } from '../answers/answer-reader.ts';
import { type BodyReader, exchange, type ResponseHead } from './exchange.ts';
import { type Patience, refusal, scrubberOf, transportFault } from './failures.ts';
import type { Errand } from './provider.ts';

const NEWLINE = 0x0a;

export interface ProviderRequest {
  method: Dispatcher.HttpMethod;
  /** Beneath the connection's URL. */
  path: string;
  headers: Record<string, string | undefined>;
  body?: string | Uint8Array;
  patience?: Patience;
  /** Reads a status of 300 or more. By default it is a provider's refusal. */
  refusal?: (head: ResponseHead, text: string) => Fault;
}

/** All HTTP to providers: through the operator's proxy, bounded, and never after a redirect. */
@Injectable()
export class Transport implements OnModuleInit, OnApplicationShutdown {
  readonly patience: Patience;
  private dispatcher!: Dispatcher;

  constructor(@Inject(SETTINGS) private readonly settings: Settings) {
    const seconds = settings.PENSTOCK_PROVIDER_TIMEOUT_SECONDS;
    this.patience = { seconds, setting: 'PENSTOCK_PROVIDER_TIMEOUT_SECONDS' };
  }

  async onModuleInit(): Promise<void> {
    this.dispatcher = await outboundDispatcher(this.settings, timeouts(this.patience));
  }

  async onApplicationShutdown(): Promise<void> {
    await this.dispatcher.destroy();
  }

  /** Resolves to the whole body. */
  text(errand: Errand, request: ProviderRequest): Promise<string> {
    return this.send(errand, request, () => this.whole((text) => text));
  }

  /** Reads an answer in OpenAI's format, whole or streamed. Resolves to whether it was streamed. */
  answer(errand: Errand, request: ProviderRequest, answer: AnswerReader): Promise<boolean> {
    return this.send(errand, request, ({ headers }) =>
      /json/i.test(headers['content-type'] ?? '')
        ? this.whole((text) => (answer.data(text), false))
        : streamed(answer),
    );
  }

  /** Lends a maker's SDK a `fetch`, and reports its failures as those of any other provider. */
  async throughSdk<Result>(
    { connection, signal }: Errand,
    work: (lent: typeof globalThis.fetch) => Promise<Result>,
    explain: (error: unknown) => Fault,
  ): Promise<Result> {
    let failure: Fault | undefined;
    const lent = async (url: string, init: RequestInit): Promise<Response> => {
      try {
        const own = { dispatcher: this.dispatcher, signal, redirect: 'manual' } as const;
        const { status, headers, body } = await fetch(url, { ...init, ...own });
        const head = { status, headers: Object.fromEntries(headers) };
        const response = new Response(body?.pipeThrough(this.boundedLines()), head);
        if (response.ok) return response;
        throw refusal(head, await response.text(), scrubberOf(connection));
      } catch (error) {
        throw (failure = transportFault(error, this.patience));
      }
    };
    try {
      return await work(lent as typeof globalThis.fetch);
    } catch (error) {
      const fault = failure ?? transportFault(error, this.patience);
      throw fault.code === 'internal' && !signal.aborted ? explain(error) : fault;
    }
  }

  private async send<Result>(
    { connection, signal }: Errand,
    request: ProviderRequest,
    readerFor: (head: ResponseHead) => BodyReader<Result>,
  ): Promise<Result> {
    const { method, body, patience = this.patience } = request;
    const headers = { 'user-agent': userAgent(), ...request.headers };
    const { origin, pathname } = new URL(connection.url);
    const path = `${pathname.replace(/\/+$/, '')}/${request.path}`;
    const options = { origin, path, method, headers, body, ...timeouts(patience) };
    const refused = (head: ResponseHead): BodyReader<never> =>
      this.whole((text) => {
        throw request.refusal?.(head, text) ?? refusal(head, text, scrubberOf(connection));
      });
    try {
      return await exchange(this.dispatcher, options, signal, (head) =>
        head.status < 300 ? readerFor(head) : refused(head),
      );
    } catch (error) {
      throw transportFault(error, patience);
    }
  }

  private whole<Result>(use: (text: string) => Result): BodyReader<Result> {
    let text = '';
    return {
      read: (part) =>
        checkOutputSize("A provider's response", (text += part).length, this.settings),
      end: () => use(text.trimStart()),
    };
  }

  /** An SDK would collect a line of any length. */
  private boundedLines(): TransformStream<Uint8Array, Uint8Array> {
    let length = 0;
    return new TransformStream({
      transform: (bytes, controller) => {
        const last = bytes.lastIndexOf(NEWLINE);
        length = last < 0 ? length + bytes.length : bytes.length - last;
        checkOutputSize("A provider's response", length, this.settings);
        controller.enqueue(bytes);
      },
    });
  }
}

function timeouts({ seconds }: Patience): { headersTimeout: number; bodyTimeout: number } {
  const ms = Math.ceil(seconds * 1000);
  return { headersTimeout: ms, bodyTimeout: ms };
}

function streamed(answer: AnswerReader): BodyReader<boolean> {
  return {
    read(text) {
      answer.sse(text);
      return answer.flushSoon();
    },
    end() {
      // Some servers leave out the blank line after their last event.
      answer.sse('\n\n');
      return true;
    },
  };
}
