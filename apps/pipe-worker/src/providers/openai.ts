import {
  type ChatRequest,
  type Connection,
  Fault,
  type JsonObject,
  type Offering,
  parsedJson,
} from '@penstock/protocol';
import { z } from 'zod';

import { type AnswerReader, CUT_SHORT } from '../answers/answer-reader.ts';
import { azureCredentials, azurePath } from './azure.ts';
import type { Errand, Provider } from './provider.ts';
import type { ProviderRequest, Transport } from './transport.ts';

const label = z.string().optional().catch('');
const models = z.array(z.looseObject({ id: z.string(), name: label, display_name: label }));
const listing = z.union([
  z.object({ data: models, pipelines: z.unknown().optional() }),
  models.transform((data) => ({ data, pipelines: false })),
]);
const embeddings = z.object({
  data: z.array(z.object({ index: z.int().default(0), embedding: z.array(z.number()) })),
});

/** Any server that speaks OpenAI's API, as those of Azure, Gemini and vLLM do. */
export class OpenAiProvider implements Provider {
  constructor(private readonly transport: Transport) {}

  async models(errand: Errand): Promise<Offering> {
    const text = await this.transport.text(errand, await requestTo(errand.connection, 'models'));
    const listed = listing.safeParse(parsedJson(text)).data;
    if (!listed) throw new Fault('provider_error', 'The provider did not answer with models.');
    return {
      models: listed.data.map((one) => ({ ...one, name: one.name || one.display_name || one.id })),
      pipelines: Boolean(listed.pipelines) || listed.data.some((one) => one.pipeline),
    };
  }

  async complete(errand: Errand, body: ChatRequest, answer: AnswerReader): Promise<void> {
    const request = await requestTo(errand.connection, 'chat/completions', body);
    const wasStreamed = await this.transport.answer(errand, request, answer);
    if (wasStreamed && !answer.complete) throw CUT_SHORT;
  }

  async embed(errand: Errand, model: string, input: string[]): Promise<number[][]> {
    const request = await requestTo(errand.connection, 'embeddings', { model, input });
    const { data } = embeddings.safeParse(parsedJson(await this.transport.text(errand, request)));
    if (!data) throw new Fault('provider_error', 'The provider did not answer with embeddings.');
    return data.data.toSorted((a, b) => a.index - b.index).map(({ embedding }) => embedding);
  }
}

export function bearer({ key }: Connection): Record<string, string> {
  return key ? { authorization: `Bearer ${key}` } : {};
}

async function requestTo(
  connection: Connection,
  operation: string,
  body?: JsonObject & { model: string },
): Promise<ProviderRequest> {
  const isAzure = connection.api === 'azure';
  const credentials = isAzure ? await azureCredentials(connection) : bearer(connection);
  return {
    method: body ? 'POST' : 'GET',
    path: isAzure ? azurePath(connection, operation, body?.model) : operation,
    headers: { 'content-type': 'application/json', ...credentials },
    body: body && JSON.stringify(body),
  };
}
