import {
  type CallToolRequest,
  type CallToolResult,
  createMcpHandler,
  localhostAllowedOrigins,
  McpServer,
  originValidationResponse,
  ProtocolError,
  ProtocolErrorCode,
  type ServerContext,
} from '@modelcontextprotocol/server';
import type { JsonObject } from '@penstock/protocol';
import { productVersion } from '@penstock/settings';
import type { FastifyReply, FastifyRequest } from 'fastify';

import { endWithConnection, failureOf } from '../chat/responses/turn-response.ts';
import type { Files } from '../files/index.ts';
import { actorOf } from '../identity/caller.ts';
import type { TurnServices } from '../turns/running/turn.ts';
import type { ToolSource } from '../turns/tools/tool-source.ts';
import type { TurnRegistry } from '../turns/turn-registry.ts';
import { CallResult } from './call-result.ts';
import { CallTurn } from './call-turn.ts';
import { markOf } from './cancellation.ts';
import { madeContents } from './made-contents.ts';
import { type OfferedTool, offeredTools } from './offered-tools.ts';

export interface Exchange {
  http: FastifyRequest;
  reply: FastifyReply;
  sources: ToolSource[];
  turns: TurnRegistry;
  services: TurnServices;
  files: Files;
}

/** Answers one message. Nothing is kept for the next, so any replica can take that. */
export async function serveMessage(exchange: Exchange): Promise<void> {
  const { http, reply } = exchange;
  const headers = Object.entries(http.headers).map(([name, value]) => [name, String(value)]);
  const request = new Request(`${originOf(http)}/mcp`, { method: http.method, headers });
  // A stream, so that a long call sends keep-alives.
  const handler = createMcpHandler(() => serverFor(exchange), { responseMode: 'sse' });
  try {
    const refusal = originValidationResponse(request, localhostAllowedOrigins());
    await reply.send(refusal ?? (await handler.fetch(request, { parsedBody: http.body })));
  } finally {
    await handler.close();
  }
}

function serverFor(exchange: Exchange): McpServer {
  const tools = offeredTools(exchange.sources);
  const mcp = new McpServer({ name: 'penstock', version: productVersion() });
  // Not `registerTool`, which would compile every tool's schema for each message.
  const { server } = mcp;
  server.registerCapabilities({ tools: {} });
  server.setRequestHandler('tools/list', () => ({ tools: tools.map(({ listing }) => listing) }));
  server.setRequestHandler('tools/call', ({ params }, context) => {
    const tool = tools.find(({ listing }) => listing.name === params.name);
    if (tool) return call(tool, params, context, exchange);
    return refuse(params.name, exchange);
  });
  return mcp;
}

async function call(
  tool: OfferedTool,
  { arguments: given = {}, _meta: meta }: CallToolRequest['params'],
  { mcpReq }: ServerContext,
  { http, reply, turns, services, files }: Exchange,
): Promise<CallToolResult> {
  const progressToken = meta?.progressToken;
  let progress = 0;
  const result = new CallResult(originOf(http), async (message) => {
    if (progressToken === undefined) return;
    const params = { progressToken, progress: ++progress, message };
    // It fails only once the caller has left, which ends the turn.
    await mcpReq.notify({ method: 'notifications/progress', params }).catch(() => {});
  });
  const order = {
    id: turns.newId(),
    http,
    audience: result,
    tool,
    given: given as JsonObject,
    detail: markOf(http, mcpReq.id),
  };
  const turn = new CallTurn(order, services);
  endWithConnection(turn, reply);

  let text = '';
  await turns.track(turn, async () => {
    text = await turn.run().catch((error: unknown) => {
      throw new ProtocolError(ProtocolErrorCode.InternalError, failureOf(turn, error).body.detail);
    });
  });
  return result.with(text, await madeContents(turn, files, services.settings));
}

async function refuse(name: string, { http, services }: Exchange): Promise<never> {
  const actor = actorOf(http.caller!, http);
  await services.audit.record({ action: 'tool.run', actor, hook: name.slice(0, 200) }, 'denied');
  throw new ProtocolError(ProtocolErrorCode.InvalidParams, `You have no tool named "${name}".`);
}

function originOf({ protocol, host }: FastifyRequest): string {
  return `${protocol}://${host}`;
}
