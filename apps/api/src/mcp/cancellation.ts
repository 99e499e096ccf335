import { randomUUID } from 'node:crypto';

import { Injectable, NotFoundException } from '@nestjs/common';
import { Database } from '@penstock/db';
import type { JsonObject } from '@penstock/protocol';
import type { FastifyReply } from 'fastify';

import type { RequestHead } from '../identity/caller.ts';
import { hashToken } from '../identity/tokens.ts';
import { TurnRegistry } from '../turns/turn-registry.ts';

const SESSION_HEADER = 'mcp-session-id';

/** Nothing is kept under the id. It tells one client's request numbers from another's. */
export function openSession(reply: FastifyReply): void {
  reply.header(SESSION_HEADER, randomUUID());
}

/** What a call's audit record holds, so that its client can cancel it. */
export function markOf({ headers }: RequestHead, requestId: unknown): JsonObject {
  const session = headers[SESSION_HEADER];
  return session ? { mcp_request: hashToken(JSON.stringify([session, requestId])) } : {};
}

/** Before 2026, MCP's clients cancel with a message of its own, which any replica may get. */
@Injectable()
export class Cancellation {
  constructor(
    private readonly database: Database,
    private readonly turns: TurnRegistry,
  ) {}

  async cancel(http: RequestHead, requestId: unknown): Promise<void> {
    const { mcp_request: mark } = markOf(http, requestId);
    if (!mark) return;
    const call = await this.database.prisma.auditRecord.findFirst({
      where: { openOn: { not: null }, detail: { path: ['mcp_request'], equals: mark } },
      select: { turnId: true },
    });
    if (!call?.turnId) return;
    await this.turns.stop(call.turnId, http.caller!).catch((error: unknown) => {
      if (!(error instanceof NotFoundException)) throw error;
    });
  }
}
