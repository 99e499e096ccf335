import { Inject, Injectable, type OnApplicationShutdown } from '@nestjs/common';
import { checkOutputSize } from '@penstock/plugin-runtime';
import {
  type Connection,
  Fault,
  type JsonObject,
  type ModelList,
  type Output,
} from '@penstock/protocol';
import type { Served } from '@penstock/rpc';
import { scrubber } from '@penstock/secrets';
import { SETTINGS, type Settings } from '@penstock/settings';
import { type Dispatcher, EnvHttpProxyAgent } from 'undici';
import { z } from 'zod';

import { AnswerReader } from '../answers/answer-reader.ts';
import { CUT_SHORT, jsonOr, refusal, transportFault } from './failures.ts';

type Response = Dispatcher.ResponseData;

const models = z.array(z.looseObject({ id: z.string(), name: z.string().optional().catch('') }));
const listing = z.union([z.object({ data: models }).transform(({ data }) => data), models]);

/** Any server that speaks OpenAI's chat API. */
@Injectable()
export class OpenAiProvider implements OnApplicationShutdown {
  private readonly dispatcher: Dispatcher;

  constructor(@Inject(SETTINGS) private readonly settings: Settings) {
    const timeout = settings.PENSTOCK_PROVIDER_TIMEOUT_SECONDS * 1000;
    this.dispatcher = new EnvHttpProxyAgent({ headersTimeout: timeout, bodyTimeout: timeout });
  }

  models(connection: Connection, signal: AbortSignal): Promise<ModelList> {
    return this.exchange(connection, { path: 'models', signal }, async (response) => {
      const { data } = listing.safeParse(jsonOr(await this.wholeText(response), null));
      if (!data) throw new Fault('provider_error', 'The provider did not answer with models.');
      return data.map((model) => ({ ...model, name: model.name || model.id }));
    });
  }

  complete(connection: Connection, body: JsonObject, call: Served<Output>): Promise<void> {
    const scrub = scrubberOf(connection);
    const reader = new AnswerReader(call, { settings: this.settings, scrub, allowEvents: false });
    const request = { path: 'chat/completions', body, signal: call.signal };
    return this.exchange(connection, request, async (response) => {
      if (String(response.headers['content-type']).toLowerCase().includes('json')) {
        reader.data(await this.wholeText(response));
      } else {
        await readStream(response, reader);
      }
      reader.finish();
    });
  }

  async onApplicationShutdown(): Promise<void> {
    await this.dispatcher.destroy();
  }

  private async exchange<Result>(
    connection: Connection,
    { path, body, signal }: { path: string; body?: JsonObject; signal: AbortSignal },
    read: (response: Response) => Promise<Result>,
  ): Promise<Result> {
    const { origin, pathname, search } = new URL(connection.url);
    try {
      const response = await this.dispatcher.request({
        origin,
        path: `${pathname.replace(/\/+$/, '')}/${path}${search}`,
        method: body ? 'POST' : 'GET',
        headers: { 'content-type': 'application/json', authorization: authorization(connection) },
        body: body && JSON.stringify(body),
        signal,
      });
      if (response.statusCode < 300) return await read(response);
      throw refusal(response, await this.wholeText(response), scrubberOf(connection));
    } catch (error) {
      throw transportFault(error, this.settings);
    }
  }

  private async wholeText({ body }: Response): Promise<string> {
    const parts: Buffer[] = [];
    let size = 0;
    for await (const part of body as AsyncIterable<Buffer>) {
      checkOutputSize("A provider's response", (size += part.length), this.settings);
      parts.push(part);
    }
    return new TextDecoder().decode(Buffer.concat(parts));
  }
}

async function readStream({ body }: Response, reader: AnswerReader): Promise<void> {
  const decoder = new TextDecoder();
  try {
    for await (const bytes of body as AsyncIterable<Buffer>) {
      reader.sse(decoder.decode(bytes, { stream: true }));
      await reader.flush();
    }
    // Some servers leave out the blank line after their last event.
    reader.sse('\n\n');
  } finally {
    void reader.flush();
  }
  if (!reader.complete) throw CUT_SHORT;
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
