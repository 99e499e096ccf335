import { type ArgumentsHost, Catch, type ExceptionFilter, HttpException } from '@nestjs/common';
import { Fault } from '@penstock/protocol';
import type { Settings } from '@penstock/settings';
import { errorCodes, type FastifyReply } from 'fastify';

import { isChatRoute } from './chat-routes.ts';
import { describeError } from './errors.ts';
import { InvalidInput } from './validation.ts';

@Catch()
export class ErrorFilter implements ExceptionFilter {
  constructor(private readonly settings: Settings) {}

  catch(error: unknown, host: ArgumentsHost): void {
    const reply = host.switchToHttp().getResponse<FastifyReply>();

    if (isTooLarge(error)) {
      // Fastify would hang up, and a client that is still sending would never read the reason.
      reply.removeHeader('connection');
      const limit = this.settings.PENSTOCK_MAX_REQUEST_MB;
      const message = `A request may be at most ${limit} MB (PENSTOCK_MAX_REQUEST_MB).`;
      sendError(reply, new Fault('limit_exceeded', message));
    } else if (error instanceof InvalidInput && isChatRoute(reply.request)) {
      sendError(reply, new Fault('invalid_request', error.message));
    } else {
      sendError(reply, error);
    }
  }
}

export function sendError(reply: FastifyReply, error: unknown): void {
  const { status, headers, body } = describeError(error);
  // Once a response has begun, cutting it short is the only way left to say that it failed.
  if (reply.raw.headersSent) reply.raw.destroy();
  else void reply.code(status).headers(headers).type('application/json').send(body);
}

function isTooLarge(error: unknown): boolean {
  return (
    error instanceof HttpException && error.cause instanceof errorCodes.FST_ERR_CTP_BODY_TOO_LARGE
  );
}
