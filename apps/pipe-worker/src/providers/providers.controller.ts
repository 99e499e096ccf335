import { Controller } from '@nestjs/common';
import { type ServerSession, Serves } from '@penstock/bus';
import { providerService } from '@penstock/protocol';

import { OpenAiProvider } from './openai-provider.ts';

@Controller()
export class ProvidersController {
  constructor(private readonly provider: OpenAiProvider) {}

  @Serves(providerService)
  accept(session: ServerSession<typeof providerService>): void {
    session.serve({
      models: (connection, { signal }) => this.provider.models(connection, signal),
      complete: async ({ connection, body }, call) => {
        await this.provider.complete(connection, body, call);
        return null;
      },
    });
  }
}
