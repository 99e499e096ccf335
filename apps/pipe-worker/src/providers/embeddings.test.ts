import { once } from 'node:events';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { json } from 'node:stream/consumers';

import { readSettings } from '@penstock/settings';
import { expect, onTestFinished, test } from 'vitest';

import { OllamaProvider } from './ollama/ollama.ts';
import { OpenAiProvider } from './openai.ts';
import { Transport } from './transport.ts';

const unordered = { data: [1, 0].map((index) => ({ index, embedding: [index] })) };
const deployment = '/openai/deployments/small/embeddings?api-version=2024-10-21';

test.each([
  { Provider: OpenAiProvider, api: undefined, path: '/embeddings', reply: unordered },
  { Provider: OpenAiProvider, api: 'azure', path: deployment, reply: unordered },
  {
    Provider: OllamaProvider,
    api: 'ollama',
    path: '/api/embed',
    reply: { embeddings: [[0], [1]] },
  },
] as const)('vectors from $path come in the order of their texts', async (provider) => {
  const heard: unknown[] = [];
  const server = createServer((request, response) => {
    void json(request).then((body) => {
      heard.push(request.url, body);
      return response.end(JSON.stringify(provider.reply));
    });
  });
  await once(server.listen(0, '127.0.0.1').unref(), 'listening');
  const transport = new Transport(readSettings({}));
  await transport.onModuleInit();
  onTestFinished(() => transport.onApplicationShutdown());
  const url = `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
  const errand = {
    connection: { url, key: '', api: provider.api },
    signal: new AbortController().signal,
  };

  const vectors = await new provider.Provider(transport).embed(errand, 'small', ['a', 'b']);

  expect(vectors).toEqual([[0], [1]]);
  expect(heard).toEqual([provider.path, { model: 'small', input: ['a', 'b'] }]);
});
