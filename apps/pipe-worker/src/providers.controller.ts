import { Controller, Inject } from '@nestjs/common';
import { type ServerSession, Serves } from '@penstock/bus';
import {
  type ChatRequest,
  type Connection,
  Fault,
  type PackedOutput,
  providerService,
} from '@penstock/protocol';
import type { Served } from '@penstock/rpc';
import { SETTINGS, type Settings } from '@penstock/settings';

import { AnswerReader, type ReaderOptions } from './answers/answer-reader.ts';
import { PipelinesClient } from './pipelines/pipelines-client.ts';
import { scrubberOf } from './providers/failures.ts';
import { OpenAiProvider } from './providers/openai.ts';
import type { Provider } from './providers/provider.ts';
import { Transport } from './providers/transport.ts';

@Controller()
export class ProvidersController {
  constructor(
    private readonly transport: Transport,
    private readonly pipelines: PipelinesClient,
    @Inject(SETTINGS) private readonly settings: Settings,
  ) {}

  @Serves(providerService)
  accept(session: ServerSession<typeof providerService>): void {
    const { pipelines } = this;
    session.serve({
      models: async (connection, { signal }) =>
        (await this.providerOf(connection)).models({ connection, signal }),
      complete: async ({ connection, body }, call) => {
        const provider = await this.providerOf(connection);
        return this.relay(call, { scrub: scrubberOf(connection), allowEvents: false }, (answer) =>
          provider.complete({ connection, signal: call.signal }, body as ChatRequest, answer),
        );
      },
      embed: async ({ connection, model, input }, { signal }) => {
        const provider = await this.providerOf(connection);
        const vectors = await provider.embed({ connection, signal }, model, input);
        if (vectors?.length === input.length) return vectors;
        throw new Fault('provider_error', 'The provider did not give one embedding for each text.');
      },
      pipe: (params, call) =>
        this.relay(call, { scrub: scrubberOf(params.connection), allowEvents: true }, (answer) =>
          pipelines.pipe(params, call.signal, answer),
        ),
      filter: ({ hook, ...params }, { signal }) => pipelines.filter(hook, params, signal),
      manage: ({ connection, ...request }, { signal }) =>
        pipelines.manage({ connection, signal }, request),
    });
  }

  /** A maker's SDK is loaded when a connection first needs it. */
  private async providerOf({ api }: Connection): Promise<Provider> {
    if (api === 'anthropic') {
      return new (await import('./providers/anthropic/anthropic.ts')).AnthropicProvider(
        this.transport,
      );
    }
    if (api === 'ollama') {
      return new (await import('./providers/ollama/ollama.ts')).OllamaProvider(this.transport);
    }
    return new OpenAiProvider(this.transport);
  }

  private async relay(
    call: Served<PackedOutput>,
    options: Omit<ReaderOptions, 'settings'>,
    read: (answer: AnswerReader) => Promise<void>,
  ): Promise<null> {
    const answer = new AnswerReader(call, { ...options, settings: this.settings });
    try {
      await read(answer);
      answer.finish();
      return null;
    } finally {
      void answer.flush();
    }
  }
}
