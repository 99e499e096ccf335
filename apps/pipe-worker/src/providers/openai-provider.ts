import { Inject, Injectable, type OnApplicationShutdown, type OnModuleInit } from '@nestjs/common';
import { outboundDispatcher } from '@penstock/outbound';
import { checkOutputSize } from '@penstock/plugin-runtime';
import {
  type Connection,
  Fault,
  type JsonObject,
  type ModelList,
  type Output,
  parsedJson,
} from '@penstock/protocol';
import type { Served } from '@penstock/rpc';
import { scrubber } from '@penstock/secrets';
import { SETTINGS, type Settings } from '@penstock/settings';
import type { Dispatcher } from 'undici';
import { z } from 'zod';

import { AnswerReader, CUT_SHORT } from '../answers/answer-reader.ts';
import { type BodyReader, exchange, type ResponseHead } from './exchange.ts';
import { refusal, transportFault } from './failures.ts';

const models = z.array(z.looseObject({ id: z.string(), name: z.string().optional().catch('') }));
const listing = z.union([z.object({ data: models }).transform(({ data }) => data), models]);

/** Any server that speaks OpenAI's chat API. */
@Injectable()
export class OpenAiProvider implements OnModuleInit, OnApplicationShutdown {
  private dispatcher!: Dispatcher;

  constructor(@Inject(SETTINGS) private readonly settings: Settings) {}

  async onModuleInit(): Promise<void> {
    const timeout = this.settings.PENSTOCK_PROVIDER_TIMEOUT_SECONDS * 1000;
    const patience = { headersTimeout: timeout, bodyTimeout: timeout };
    this.dispatcher = await outboundDispatcher(this.settings, patience);
  }

  models(connection: Connection, signal: AbortSignal): Promise<ModelList> {
    return this.request(connection, { path: 'models', signal }, () =>
      this.whole((text) => {
        const { data } = listing.safeParse(parsedJson(text));
        if (!data) throw new Fault('provider_error', 'The provider did not answer with models.');
        return data.map((model) => ({ ...model, name: model.name || model.id }));
      }),
    );
  }

  async complete(connection: Connection, body: JsonObject, call: Served<Output>): Promise<void> {
    const scrub = scrubberOf(connection);
    const answer = new AnswerReader(call, { settings: this.settings, scrub, allowEvents: false });
    const request = { path: 'chat/completions', body, signal: call.signal };
    try {
      await this.request(connection, request, ({ headers }) =>
        /json/i.test(headers['content-type'] ?? '')
          ? this.whole((text) => answer.data(text))
          : streamed(answer),
      );
      answer.finish();
    } finally {
      void answer.flush();
    }
  }

  async onApplicationShutdown(): Promise<void> {
    await this.dispatcher.destroy();
  }

  private async request<Result>(
    connection: Connection,
    { path, body, signal }: { path: string; body?: JsonObject; signal: AbortSignal },
    readerFor: (head: ResponseHead) => BodyReader<Result>,
  ): Promise<Result> {
    const { origin, pathname, search } = new URL(connection.url);
    const request = {
      origin,
      path: `${pathname.replace(/\/+$/, '')}/${path}${search}`,
      method: body ? 'POST' : 'GET',
      headers: { 'content-type': 'application/json', authorization: authorization(connection) },
      body: body && JSON.stringify(body),
    };
    const refused = (head: ResponseHead): BodyReader<never> =>
      this.whole((text) => {
        throw refusal(head, text, scrubberOf(connection));
      });
    try {
      return await exchange(this.dispatcher, request, signal, (head) =>
        head.status < 300 ? readerFor(head) : refused(head),
      );
    } catch (error) {
      throw transportFault(error, this.settings);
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
}

function streamed(answer: AnswerReader): BodyReader<void> {
  return {
    read(text) {
      answer.sse(text);
      return answer.flush();
    },
    end() {
      // Some servers leave out the blank line after their last event.
      answer.sse('\n\n');
      if (!answer.complete) throw CUT_SHORT;
    },
  };
}

function authorization({ url, key }: Connection): string | undefined {
  if (key) return `Bearer ${key}`;
  const { username, password } = new URL(url);
  const credentials = decodeURIComponent(`${username}:${password}`);
  return username ? `Basic ${Buffer.from(credentials).toString('base64')}` : undefined;
}

/** Made only when there is an error to report. */
function scrubberOf({ url, key }: Connection): (text: string) => string {
  return (text) => scrubber([key, decodeURIComponent(new URL(url).password)])(text);
}
