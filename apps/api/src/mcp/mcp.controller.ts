import {
  Body,
  Controller,
  Delete,
  Get,
  MethodNotAllowedException,
  NotFoundException,
  Post,
  Query,
  Req,
  Res,
} from '@nestjs/common';
import { isObject } from '@penstock/protocol';
import type { FastifyReply, FastifyRequest } from 'fastify';
import { z } from 'zod';

import { Files } from '../files/index.ts';
import { Permit } from '../identity/permit.ts';
import { TurnServices } from '../turns/running/turn.ts';
import type { ToolSource } from '../turns/tools/tool-source.ts';
import { TurnLimits } from '../turns/turn-limits.ts';
import { TurnRegistry } from '../turns/turn-registry.ts';
import { Cancellation, openSession } from './cancellation.ts';

const message = z.looseObject(
  { method: z.string().optional(), params: z.unknown().optional() },
  'Send one JSON-RPC message',
);
const selection = z.object({
  tool_ids: z
    .string()
    .transform((ids) => ids.split(','))
    .optional(),
});

/** The caller's tools, for any MCP client. */
@Controller('mcp')
@Permit('chat')
export class McpController {
  constructor(
    private readonly cancellation: Cancellation,
    private readonly turns: TurnRegistry,
    private readonly services: TurnServices,
    private readonly limits: TurnLimits,
    private readonly files: Files,
  ) {}

  @Post()
  async receive(
    @Body({ schema: message }) { method, params }: z.infer<typeof message>,
    @Query({ schema: selection }) { tool_ids: chosen }: z.infer<typeof selection>,
    @Req() http: FastifyRequest,
    @Res() reply: FastifyReply,
  ): Promise<void> {
    const { turns, services, files } = this;
    if (services.settings.PENSTOCK_MCP_SERVER === 'off') {
      throw new NotFoundException('The MCP server is off (PENSTOCK_MCP_SERVER).');
    }
    if (method === 'initialize') openSession(reply);
    if (method === 'notifications/cancelled' && isObject(params)) {
      await this.cancellation.cancel(http, params.requestId);
    }
    const { serveMessage } = await import('./mcp-server.ts');
    const serve = async (): Promise<void> => {
      const sources = method?.startsWith('tools/') ? await this.toolsOf(http, chosen) : [];
      await serveMessage({ http, reply, sources, turns, services, files });
    };
    return method === 'tools/call' ? this.limits.within(http, serve) : serve();
  }

  @Get()
  listen(@Res({ passthrough: true }) reply: FastifyReply): never {
    return postOnly(reply);
  }

  @Delete()
  endSession(@Res({ passthrough: true }) reply: FastifyReply): never {
    return postOnly(reply);
  }

  private async toolsOf(http: FastifyRequest, chosen?: string[]): Promise<ToolSource[]> {
    const { planner, snapshots } = this.services;
    const plans = await planner.plansFor(http, await snapshots.refresh());
    if (!chosen) return plans.allTools();
    const found = await Promise.all([...new Set(chosen)].map((id) => plans.tool(id)));
    return found.filter((source) => source !== undefined);
  }
}

function postOnly(reply: FastifyReply): never {
  reply.header('allow', 'POST');
  throw new MethodNotAllowedException('This MCP server keeps no sessions, and takes only POST.');
}
