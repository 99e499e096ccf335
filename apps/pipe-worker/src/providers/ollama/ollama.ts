import { randomBytes } from 'node:crypto';

import type { ChatRequest, Chunk, Offering } from '@penstock/protocol';
// The package's main entry would take an image's text for the path of a file on this worker.
import { type ChatResponse, Ollama } from 'ollama/browser';

import { type AnswerReader, CUT_SHORT } from '../../answers/answer-reader.ts';
import { reportedError } from '../../answers/reported-error.ts';
import { readChatForm } from '../chat-form.ts';
import { scrubberOf } from '../failures.ts';
import { bearer } from '../openai.ts';
import type { Errand, Provider } from '../provider.ts';
import type { Transport } from '../transport.ts';
import { ollamaRequest } from './request.ts';

/** Ollama's own API. Its OpenAI-compatible form cannot set the context's size, or `keep_alive`. */
export class OllamaProvider implements Provider {
  constructor(private readonly transport: Transport) {}

  async models(errand: Errand): Promise<Offering> {
    const models = await this.withClient(errand, async (client) =>
      (await client.list()).models.map(({ name }) => ({ id: name, name, owned_by: 'ollama' })),
    );
    return { models, pipelines: false };
  }

  complete(errand: Errand, body: ChatRequest, answer: AnswerReader): Promise<void> {
    const request = ollamaRequest(readChatForm(body));
    return this.withClient(errand, async (client) => {
      let calls = 0;
      for await (const piece of await client.chat(request)) {
        answer.document(chunkOf(piece, calls));
        calls += piece.message.tool_calls?.length ?? 0;
        await answer.flush();
      }
    });
  }

  embed(errand: Errand, model: string, input: string[]): Promise<number[][]> {
    return this.withClient(
      errand,
      async (client) => (await client.embed({ model, input })).embeddings,
    );
  }

  private withClient<Result>(
    errand: Errand,
    work: (client: Ollama) => Promise<Result>,
  ): Promise<Result> {
    const { connection } = errand;
    const options = {
      host: connection.url.replace(/\/(v1|api)$/, ''),
      headers: bearer(connection),
    };
    return this.transport.throughSdk(
      errand,
      (fetch) => work(new Ollama({ ...options, fetch })),
      (error) => {
        const { message } = error as Error;
        if (message.startsWith('Did not receive done')) return CUT_SHORT;
        return reportedError(message, scrubberOf(connection));
      },
    );
  }
}

/** Each call comes whole, and its id is made here. */
function chunkOf(piece: ChatResponse, earlierCalls: number): Chunk {
  const { message, done, logprobs } = piece;
  const calls = (message.tool_calls ?? []).map(({ function: called }, position) => ({
    index: earlierCalls + position,
    id: `call_${randomBytes(12).toString('hex')}`,
    type: 'function',
    function: { name: called.name, arguments: JSON.stringify(called.arguments ?? {}) },
  }));
  const delta = {
    role: 'assistant',
    content: message.content,
    reasoning_content: message.thinking,
    tool_calls: calls.length > 0 ? calls : undefined,
  };
  const choice = { index: 0, delta, logprobs: logprobs && { content: logprobs } };
  if (!done) return { choices: [{ ...choice, finish_reason: null }] };

  const ending = earlierCalls + calls.length > 0 ? 'tool_calls' : 'stop';
  const [prompt, completion] = [piece.prompt_eval_count ?? 0, piece.eval_count ?? 0];
  return {
    choices: [{ ...choice, finish_reason: piece.done_reason === 'length' ? 'length' : ending }],
    usage: {
      prompt_tokens: prompt,
      completion_tokens: completion,
      total_tokens: prompt + completion,
    },
  };
}
