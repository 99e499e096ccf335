import { randomUUID } from 'node:crypto';
import type { ServerResponse } from 'node:http';

import { type Heard, type HttpStandIn, startHttpStandIn } from './http-stand-in.ts';
import type { Loose } from './loose.ts';

interface Message {
  id?: number | string;
  method?: string;
  params: { name: string; cursor?: string; protocolVersion: string; arguments: unknown };
  result?: unknown;
}

export interface McpCall extends Heard {
  arguments: Loose;
  session: string;
  response: ServerResponse;
  notify(method: string): void;
  /** Sends the client a request, and resolves with its result. */
  ask(method: string, params: object): Promise<unknown>;
}

const PAGE = 2;

/**
 * An MCP server on Streamable HTTP that is written out by hand, so that it can misbehave. It insists
 * on both types in `Accept`, answers in each by turns, and lists its tools two to a page.
 */
export class McpStandIn {
  /** A string is a result of one text. */
  tools: Record<string, (call: McpCall) => unknown> = {};
  /** May answer a request itself, as to refuse it. */
  guard?: (request: Heard, response: ServerResponse) => unknown;
  readonly sessions = new Set<string>();
  readonly messages: Message[] = [];
  http!: HttpStandIn;
  private readonly asked = new Map<unknown, (result: unknown) => void>();
  private answers = 0;

  static async start(tools: McpStandIn['tools']): Promise<McpStandIn> {
    const server = new McpStandIn();
    server.tools = tools;
    await server.listen();
    return server;
  }

  get url(): string {
    return `${this.http.url}/mcp`;
  }

  heard(method: string): Message[] {
    return this.messages.filter((message) => message.method === method);
  }

  private async listen(): Promise<void> {
    this.http = await startHttpStandIn((request, response) => this.handle(request, response));
  }

  private async handle(request: Heard, response: ServerResponse): Promise<unknown> {
    await this.guard?.(request, response);
    if (response.headersSent) return undefined;
    const { method, headers, body } = request;
    let session = String(headers['mcp-session-id']);
    if (method === 'DELETE')
      return response.writeHead(this.sessions.delete(session) ? 200 : 404).end();
    if (method !== 'POST') return response.writeHead(405).end();
    const accepted = ['application/json', 'text/event-stream'].every((type) =>
      headers.accept?.includes(type),
    );
    if (!accepted) return response.writeHead(406).end();

    const message = JSON.parse(body.toString()) as Message;
    if (message.method === 'initialize') this.sessions.add((session = randomUUID()));
    if (!this.sessions.has(session))
      return response.writeHead(session === 'undefined' ? 400 : 404).end();
    this.messages.push(message);
    if (!message.method) this.asked.get(message.id)?.(message.result);
    if (!message.method || message.id === undefined) return response.writeHead(202).end();

    const isStream = message.method === 'tools/call' || this.answers++ % 2 === 0;
    const type = isStream ? 'text/event-stream' : 'application/json';
    response.writeHead(200, { 'content-type': type, 'mcp-session-id': session }).flushHeaders();
    const send = (fields: object): void => {
      const json = JSON.stringify({ jsonrpc: '2.0', ...fields });
      response.write(isStream ? `data: ${json}\n\n` : json);
    };
    const result = await this.resultOf(message, {
      ...request,
      arguments: message.params?.arguments,
      session,
      response,
      notify: (name) => send({ method: name }),
      ask: (name, params) =>
        new Promise((resolve) => {
          const id = randomUUID();
          this.asked.set(id, resolve);
          send({ id, method: name, params });
        }),
    });
    send({ id: message.id, result });
    return response.end();
  }

  private async resultOf({ method, params }: Message, call: McpCall): Promise<unknown> {
    if (method === 'initialize') {
      const [serverInfo, tools] = [{ name: 'stand-in', version: '1' }, { listChanged: true }];
      return { protocolVersion: params.protocolVersion, serverInfo, capabilities: { tools } };
    }
    if (method === 'tools/list') {
      const [names, start] = [Object.keys(this.tools), Number(params?.cursor ?? 0)];
      const tools = names
        .slice(start, start + PAGE)
        .map((name) => ({ name, inputSchema: { type: 'object' } }));
      return { tools, nextCursor: start + PAGE < names.length ? String(start + PAGE) : undefined };
    }
    if (method !== 'tools/call') return {};
    const result = await this.tools[params.name]!(call);
    return typeof result === 'string' ? { content: [{ type: 'text', text: result }] } : result;
  }
}
