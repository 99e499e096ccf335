import { Controller, Delete, Get, Param, Query, Req, Res } from '@nestjs/common';
import type { FastifyReply, FastifyRequest } from 'fastify';
import { z } from 'zod';

import { CurrentRequester, type Requester } from '../../identity/caller.ts';
import { Permit } from '../../identity/permit.ts';
import { cookieOf, setCookie } from '../../identity/session-cookie.ts';
import { loginQuery } from '../../identity/sign-on/sign-on.controller.ts';
import { type Callback, ServerSignIn, TICKET_SECONDS } from './server-sign-in.ts';
import { ServerTokens } from './server-tokens.ts';

const ROOT = '/oauth/clients';
const TICKET_COOKIE = 'penstock_tool_server';

const text = z.string().max(8192).optional();
const callback = z.object({ code: text, state: text, iss: text, error: text });

@Controller(`${ROOT}/:client`)
@Permit('self')
export class ServerSignInController {
  constructor(
    private readonly signIn: ServerSignIn,
    private readonly tokens: ServerTokens,
  ) {}

  @Get('authorize')
  async authorize(
    @Param('client') client: string,
    @Query({ schema: loginQuery }) { next }: z.infer<typeof loginQuery>,
    @CurrentRequester() by: Requester,
    @Req() { protocol, host }: FastifyRequest,
    @Res() reply: FastifyReply,
  ): Promise<void> {
    const server = await this.signIn.serverFor(client, by.caller);
    const { page, ticket } = await this.signIn.begin(server, by, `${protocol}://${host}`, next);
    setCookie(reply, TICKET_COOKIE, ticket, { path: ROOT, maxAge: TICKET_SECONDS });
    void reply.redirect(page.href, 302);
  }

  /** The browser comes from another site, so the ticket stands in for the session. */
  @Get('callback')
  @Permit('anyone')
  async callback(
    @Query({ schema: callback }) query: Callback,
    @Req() { headers }: FastifyRequest,
    @Res() reply: FastifyReply,
  ): Promise<void> {
    const next = await this.signIn.finish(cookieOf(headers, TICKET_COOKIE) ?? '', query);
    setCookie(reply, TICKET_COOKIE, '', { path: ROOT, maxAge: 0 });
    void reply.redirect(next, 302);
  }

  @Delete()
  async signOut(
    @Param('client') client: string,
    @CurrentRequester() by: Requester,
  ): Promise<boolean> {
    await this.tokens.remove(await this.signIn.serverFor(client, by.caller), by);
    return true;
  }
}
