import { createHash } from 'node:crypto';

import { ConflictException, createParamDecorator, type ExecutionContext } from '@nestjs/common';
import type { FastifyReply, FastifyRequest } from 'fastify';

/** A value, and the sealed text it was read from. No two seals are alike, so that is its revision. */
export interface Revision<Value> {
  value: Value;
  seal: string | null;
}

/** The revision that a form was filled in from, if the client says. */
export const IfMatch = createParamDecorator(
  (_: unknown, context: ExecutionContext) =>
    context.switchToHttp().getRequest<FastifyRequest>().headers['if-match'],
);

export function tagged<Value>(reply: FastifyReply, { value, seal }: Revision<Value>): Value {
  void reply.header('etag', `"${tagOf(seal)}"`);
  return value;
}

export function requireCurrent({ seal }: Revision<unknown>, ifMatch: string | undefined): void {
  // Proxies that compress a response mark its tag as weak, so only the tag's text is compared.
  if (ifMatch === undefined || ifMatch === '*' || ifMatch.includes(tagOf(seal))) return;
  throw new ConflictException('This was changed after you read it. Read it again, then save.');
}

export function tagOf(seal: string | null): string {
  return createHash('sha256')
    .update(seal ?? '')
    .digest('base64url')
    .slice(0, 22);
}

class Overtaken extends Error {}

/** For a write conditional on the seal that was read. If it changed no row, `revise` starts over. */
export function requireWritten({ count }: { count: number }): void {
  if (count === 0) throw new Overtaken();
}

/** Repeats a read, change and write until no other came between. Each round, one of them wins. */
export async function revise<Result>(attempt: () => Promise<Result>): Promise<Result> {
  for (;;) {
    try {
      return await attempt();
    } catch (error) {
      if (!(error instanceof Overtaken)) throw error;
    }
  }
}
