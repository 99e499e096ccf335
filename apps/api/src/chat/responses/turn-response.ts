import type { ChatRequest, JsonObject } from '@penstock/protocol';
import type { Audience, Conclusion } from '@penstock/turn';
import type { FastifyReply } from 'fastify';

import type { ErrorDescription } from '../../http/errors.ts';
import { epochSeconds } from '../../http/time.ts';

/** The HTTP side of a turn. It ends in exactly one of these two ways. */
export interface TurnResponse extends Audience {
  conclude(conclusion: Conclusion): void;
  fail(error: ErrorDescription): void;
}

/** Names the turn even where there is no body to do so, as in a refusal. */
export const TURN_HEADER = 'x-turn-id';

/** The fields that are Penstock's in each chunk or completion, whatever the provider called them. */
export function envelopeOf(id: string, { model }: ChatRequest, object: string): JsonObject {
  return { id, object, created: epochSeconds(new Date()), model };
}

export function refuse(reply: FastifyReply, id: string, error: ErrorDescription): void {
  void reply.code(error.status).headers(error.headers).header(TURN_HEADER, id).send(error.body);
}
