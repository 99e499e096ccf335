import { once } from 'node:events';
import { createServer, type IncomingMessage, type ServerResponse } from 'node:http';
import type { AddressInfo } from 'node:net';
import { json } from 'node:stream/consumers';

import { type ModelRequest, type Reply, say, sendJson } from './replies.ts';

export const MODEL = 'scripted';
export const MODEL_KEY = 'sk-scripted-model-key';

export type Responder = Reply | ((request: ModelRequest) => Reply | Promise<Reply>);

const echo: Responder = ({ body }) => {
  const { content } = body.messages.at(-1) as { content: unknown };
  return say(typeof content === 'string' ? content : JSON.stringify(content));
};

/** An OpenAI-compatible server on loopback that answers as it is told to. */
export class ScriptedModel {
  models = [MODEL];
  requests: ModelRequest[] = [];
  /** Set this to serve embeddings. */
  embed?: (text: string) => number[];
  /** Every text that it was asked to embed. */
  embedded: string[] = [];
  private queue: Responder[] = [];
  private fallback = echo;
  private readonly server = createServer({ keepAliveTimeout: 60_000 }, (request, response) => {
    this.handle(request, response).catch((error: unknown) => {
      console.error('The scripted model failed:', error);
      response.destroy();
    });
  });

  static async start(): Promise<ScriptedModel> {
    const model = new ScriptedModel();
    await once(model.server.listen(0, '127.0.0.1'), 'listening');
    return model;
  }

  get url(): string {
    return `http://127.0.0.1:${(this.server.address() as AddressInfo).port}/v1`;
  }

  /** Queues one reply for each of the next requests. */
  script(...replies: Responder[]): void {
    this.queue.push(...replies);
  }

  /** Answers whatever the queue does not. */
  always(reply: Responder): void {
    this.fallback = reply;
  }

  reset(): void {
    this.requests = [];
    this.embed = undefined;
    this.embedded = [];
    this.queue = [];
    this.fallback = echo;
  }

  async close(): Promise<void> {
    if (!this.server.listening) return;
    this.server.close().closeAllConnections();
    await once(this.server, 'close');
  }

  private async handle(incoming: IncomingMessage, response: ServerResponse): Promise<void> {
    if (incoming.url === '/v1/models') {
      const data = this.models.map((id) => ({ id, object: 'model', created: 1, owned_by: 'test' }));
      return sendJson(response, 200, { object: 'list', data });
    }
    if (incoming.url === '/v1/embeddings' && this.embed) {
      const { input } = (await json(incoming)) as { input: string[] };
      this.embedded.push(...input);
      const data = input.map((text, index) => ({ index, embedding: this.embed!(text) }));
      return sendJson(response, 200, { object: 'list', data });
    }
    if (incoming.url !== '/v1/chat/completions') {
      return sendJson(response, 404, { error: { message: `No route ${incoming.url}` } });
    }

    const body = (await json(incoming)) as ModelRequest['body'];
    const request = { body, headers: incoming.headers, aborted: false };
    response.once('close', () => (request.aborted = !response.writableFinished));
    this.requests.push(request);
    const responder = this.queue.shift() ?? this.fallback;
    const reply = typeof responder === 'function' ? await responder(request) : responder;
    await reply.send(response, request);
  }
}
