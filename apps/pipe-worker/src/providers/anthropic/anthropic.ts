import { Anthropic, APIError } from '@anthropic-ai/sdk';
import { type ChatRequest, Fault, type Offering } from '@penstock/protocol';

import { type AnswerReader, CUT_SHORT, malformed } from '../../answers/answer-reader.ts';
import { reportedError } from '../../answers/reported-error.ts';
import { readChatForm } from '../chat-form.ts';
import { scrubberOf } from '../failures.ts';
import type { Errand, Provider } from '../provider.ts';
import type { Transport } from '../transport.ts';
import { EventTranslator } from './events.ts';
import { messagesRequest } from './request.ts';

/** Errors that can come inside a stream, with the status that they have outside one. */
const PASSING = new Map([
  ['rate_limit_error', 429],
  ['api_error', 500],
  ['overloaded_error', 529],
]);

/** The Messages API. Its OpenAI-compatible form drops thinking, caching, PDFs and schemas. */
export class AnthropicProvider implements Provider {
  constructor(private readonly transport: Transport) {}

  models(errand: Errand): Promise<Offering> {
    return this.withClient(errand, async (client) => {
      const models: Offering['models'] = [];
      for await (const { id, display_name: name } of client.models.list({ limit: 1000 })) {
        models.push({ id, name: name ?? id, owned_by: 'anthropic' });
      }
      return { models, pipelines: false };
    });
  }

  /** Always streams, since the API refuses a long answer otherwise. */
  complete(errand: Errand, body: ChatRequest, answer: AnswerReader): Promise<void> {
    const request = messagesRequest(readChatForm(body), errand.connection.apiVersion);
    return this.withClient(errand, async (client) => {
      const translator = new EventTranslator();
      for await (const event of await client.messages.create(request)) {
        const chunk = translator.chunkFor(event);
        if (chunk) answer.document(chunk);
        await answer.flush();
      }
      if (!answer.complete) throw CUT_SHORT;
    });
  }

  embed(): never {
    throw new Fault('invalid_request', 'Anthropic has no embedding models.');
  }

  private withClient<Result>(
    errand: Errand,
    work: (client: Anthropic) => Promise<Result>,
  ): Promise<Result> {
    const { connection } = errand;
    // Left out, the address and the key would come from the worker's environment.
    const options = {
      baseURL: connection.url.replace(/\/v1$/, ''),
      apiKey: connection.key || 'none',
      authToken: null,
      defaultHeaders: { 'anthropic-version': connection.apiVersion },
      maxRetries: 0,
      streamIdleTimeout: null,
      openTelemetry: false,
      logLevel: 'off',
    } as const;
    return this.transport.throughSdk(
      errand,
      (fetch) => work(new Anthropic({ ...options, fetch })),
      (error) => {
        if (!(error instanceof APIError && error.error)) return malformed();
        const status = PASSING.get(error.type ?? '');
        const details = status ? { status, transient: true } : {};
        return reportedError(error.error, scrubberOf(connection), details);
      },
    );
  }
}
