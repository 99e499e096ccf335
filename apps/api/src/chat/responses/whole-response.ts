import { envelopeOf, type ChatRequest } from '@penstock/protocol';
import type { Conclusion } from '@penstock/turn';
import type { FastifyReply } from 'fastify';

import type { ErrorDescription } from '../../http/errors.ts';
import { refuse, TURN_HEADER, type TurnResponse } from './turn-response.ts';

/** An answer in one piece. Its caller hears nothing while the turn runs. */
export class WholeResponse implements TurnResponse {
  readonly streamed = false;
  readonly takesEvents = false;

  constructor(
    private readonly id: string,
    private readonly request: ChatRequest,
    private readonly reply: FastifyReply,
  ) {}

  begin(): void {}

  chunks(): void {}

  event(): void {}

  end(): void {}

  conclude(conclusion: Conclusion): void {
    const envelope = envelopeOf(this.id, this.request.model, 'chat.completion');
    const body = { ...envelope, ...conclusion.completion(), ...envelope };
    void this.reply.code(200).header(TURN_HEADER, this.id).send(body);
  }

  fail(error: ErrorDescription): void {
    refuse(this.reply, this.id, error);
  }
}
