import { log } from '@penstock/logging';
import { Fault } from '@penstock/protocol';
import type { Audience, Conclusion } from '@penstock/turn';
import type { FastifyReply } from 'fastify';

import { describeError, type ErrorDescription } from '../../http/errors.ts';
import type { Turn } from '../../turns/running/turn.ts';

/** The HTTP side of a turn. It either fails, or concludes and then ends. */
export interface TurnResponse extends Audience {
  /** Delivers the answer. A caller who takes events can still be sent some. */
  conclude(conclusion: Conclusion): Promise<void> | void;
  end(): void;
  fail(error: ErrorDescription): Promise<void> | void;
}

const CALLER_LEFT = new Fault('cancelled', 'The caller closed the connection.');

/** Names the turn even where there is no body to do so, as in a refusal. */
export const TURN_HEADER = 'x-turn-id';

export function refuse(reply: FastifyReply, id: string, error: ErrorDescription): void {
  void reply.code(error.status).headers(error.headers).header(TURN_HEADER, id).send(error.body);
}

export function endWithConnection(turn: Turn, { raw }: FastifyReply): void {
  if (raw.destroyed) turn.abort(CALLER_LEFT);
  raw.once('close', () => turn.abort(CALLER_LEFT));
}

/** What the caller is told of a turn's failure, which is logged here. */
export function failureOf(turn: Turn, error: unknown): ErrorDescription {
  const { status, headers, body } = describeError(error);
  // The message can quote the user's text, so it is not for the log.
  log.info({ turn_id: turn.id, status, code: body.error.code }, 'Turn failed');
  const pointless = turn.mayHaveActed || body.error.code === 'plugin_error';
  const advice: Record<string, string> = pointless ? { 'x-should-retry': 'false' } : {};
  return { status, headers: { ...headers, ...advice }, body };
}
