import { once } from 'node:events';
import { createServer, type IncomingHttpHeaders, type ServerResponse } from 'node:http';
import type { AddressInfo } from 'node:net';
import { text } from 'node:stream/consumers';

import { parsedJson } from '@penstock/protocol';
import type { Loose, Penstock, Reply } from '@penstock/testing';

interface Addition {
  url: string;
  key?: string;
  config?: object;
}

/** Gives a function that adds connections after the first, until the test ends. */
export function connector(penstock: Penstock): (...others: Addition[]) => Promise<void> {
  return async (...others) => {
    const original = await penstock.admin.get('/openai/config');
    penstock.defer(() => penstock.admin.post('/openai/config/update', original));
    await penstock.admin.post('/openai/config/update', {
      OPENAI_API_BASE_URLS: [penstock.model.url, ...others.map(({ url }) => url)],
      OPENAI_API_KEYS: ['********', ...others.map(({ key = '' }) => key)],
      OPENAI_API_CONFIGS: Object.fromEntries(others.map(({ config = {} }, at) => [at + 1, config])),
    });
  };
}

export interface Heard {
  /** Such as `POST /v1/messages`, with its query. */
  line: string;
  headers: IncomingHttpHeaders;
  body: Loose;
  aborted: boolean;
}

/** A reply of the scripted model's, or else a JSON body. */
type Route = (request: Heard) => Reply | object | null;

/** A server on loopback that knows only the routes it is given. */
export class StandIn {
  readonly heard: Heard[] = [];
  /** While it is down, it drops every connection. */
  isDown = false;
  private readonly server = createServer((request, response) => {
    if (this.isDown) return void response.destroy();
    void text(request).then((sent) => {
      const line = `${request.method} ${request.url}`;
      const body = parsedJson(sent) ?? sent;
      return this.answer({ line, headers: request.headers, body, aborted: false }, response);
    });
  });

  private constructor(readonly routes: Record<string, Route>) {}

  static async start(routes: Record<string, Route>): Promise<StandIn> {
    const standIn = new StandIn(routes);
    await once(standIn.server.listen(0, '127.0.0.1').unref(), 'listening');
    return standIn;
  }

  get url(): string {
    return `http://127.0.0.1:${(this.server.address() as AddressInfo).port}`;
  }

  get posts(): Heard[] {
    return this.heard.filter(({ line }) => !line.startsWith('GET'));
  }

  private async answer(heard: Heard, response: ServerResponse): Promise<void> {
    this.heard.push(heard);
    response.once('close', () => (heard.aborted = !response.writableFinished));
    const route = this.routes[heard.line.split('?')[0]!];
    const result = route ? route(heard) : { detail: 'Not Found' };
    if (result && 'send' in result) return result.send(response, heard);
    response.writeHead(route ? 200 : 404, { 'content-type': 'application/json' });
    response.end(JSON.stringify(result));
  }
}

/** Answers each request with the next of these, and then with the last. */
export function inTurn(...replies: (Reply | object)[]): Route {
  return () => (replies.length > 1 ? replies.shift()! : replies[0]!);
}
