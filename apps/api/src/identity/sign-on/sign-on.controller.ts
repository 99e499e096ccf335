import { Controller, Get, Inject, Query, Req, Res } from '@nestjs/common';
import { SETTINGS, type Settings } from '@penstock/settings';
import type { FastifyReply, FastifyRequest } from 'fastify';
import { z } from 'zod';

import { Permit } from '../permit.ts';
import { cookieOf, setCookie } from '../session-cookie.ts';
import { Sessions } from '../sessions.ts';
import { SignOn, TICKET_SECONDS } from './sign-on.ts';

const ROOT = '/oauth/oidc';
const TICKET_COOKIE = 'penstock_sign_on';

export const loginQuery = z.object({
  // Browsers read `//host` and `/\host` as another site.
  next: z
    .string()
    .max(1024)
    .regex(/^\/(?![/\\])[!-~]*$/, 'Expected a path on this server')
    .default('/'),
});

@Controller(ROOT)
@Permit('anyone')
export class SignOnController {
  constructor(
    @Inject(SETTINGS) private readonly settings: Settings,
    private readonly signOn: SignOn,
    private readonly sessions: Sessions,
  ) {}

  @Get('login')
  async login(
    @Query({ schema: loginQuery }) { next }: z.infer<typeof loginQuery>,
    @Req() { protocol, host }: FastifyRequest,
    @Res() reply: FastifyReply,
  ): Promise<void> {
    const callback =
      this.settings.PENSTOCK_OIDC_REDIRECT_URI ?? `${protocol}://${host}${ROOT}/callback`;
    const { url, ticket } = await this.signOn.begin(callback, next);
    setCookie(reply, TICKET_COOKIE, ticket, { path: ROOT, maxAge: TICKET_SECONDS });
    void reply.redirect(url.href, 302);
  }

  @Get('callback')
  async callback(
    @Req() { headers, url, ip }: FastifyRequest,
    @Res() reply: FastifyReply,
  ): Promise<void> {
    const ticket = cookieOf(headers, TICKET_COOKIE) ?? '';
    const { token, next } = await this.signOn.finish(ticket, url.replace(/^[^?]*/, ''), ip);
    setCookie(reply, TICKET_COOKIE, '', { path: ROOT, maxAge: 0 });
    this.sessions.setCookie(reply, token);
    void reply.redirect(next, 302);
  }
}
