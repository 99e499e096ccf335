import { Body, Controller, Get, Post, Req, Res } from '@nestjs/common';
import type { Actor } from '@penstock/audit';
import { epochSeconds } from '@penstock/protocol';
import type { FastifyReply, FastifyRequest } from 'fastify';

import { Returns } from '../http/returns.ts';
import { type NewUserForm, newUserForm } from '../users/user-forms.ts';
import { Users } from '../users/users.ts';
import { actorOf, CurrentActor } from './caller.ts';
import { Credentials, tokenOf } from './credentials.ts';
import { FirstAdministrator } from './first-administrator.ts';
import {
  type PasswordForm,
  passwordForm,
  type SessionView,
  sessionView,
  type SignInForm,
  signInForm,
  type SignUpForm,
  signUpForm,
} from './forms.ts';
import { Permit } from './permit.ts';
import { isFromOwnPage, refuseForgery, SESSION_COOKIE, setCookie } from './session-cookie.ts';
import { Sessions } from './sessions.ts';

@Controller('api/v1/auths')
export class AuthsController {
  constructor(
    private readonly credentials: Credentials,
    private readonly sessions: Sessions,
    private readonly users: Users,
    private readonly firstAdministrator: FirstAdministrator,
  ) {}

  /** This and `signOut` check the token themselves, because they also serve pending accounts. */
  @Get()
  @Permit('anyone')
  @Returns(sessionView)
  session(@Req() request: FastifyRequest): Promise<SessionView> {
    refuseForgery(request);
    return this.describeSession(tokenOf(request));
  }

  @Post('signout')
  @Permit('anyone')
  async signOut(
    @Req() request: FastifyRequest,
    @Res({ passthrough: true }) reply: FastifyReply,
  ): Promise<{ status: true }> {
    refuseForgery(request, false);
    const token = tokenOf(request);
    const account = await this.credentials.identify(token);
    await this.sessions.signOut(token, actorOf(account, request));
    setCookie(reply, SESSION_COOKIE, '', { maxAge: 0 });
    return { status: true };
  }

  /** Older Open WebUI clients sign out with a GET. */
  @Get('signout')
  @Permit('anyone')
  signOutByGet(
    @Req() request: FastifyRequest,
    @Res({ passthrough: true }) reply: FastifyReply,
  ): Promise<{ status: true }> {
    return this.signOut(request, reply);
  }

  @Post('signin')
  @Permit('anyone')
  @Returns(sessionView)
  async signIn(
    @Body({ schema: signInForm }) form: SignInForm,
    @Req() request: FastifyRequest,
    @Res({ passthrough: true }) reply: FastifyReply,
  ): Promise<SessionView> {
    const token = await this.sessions.signIn(form, request.ip);
    // Another site's page must not sign the browser in to an account of its choosing.
    if (isFromOwnPage(request) !== false) this.sessions.setCookie(reply, token);
    return this.describeSession(token);
  }

  @Post('signup')
  @Permit('anyone')
  @Returns(sessionView)
  async signUp(
    @Body({ schema: signUpForm }) form: SignUpForm,
    @Req() request: FastifyRequest,
    @Res({ passthrough: true }) reply: FastifyReply,
  ): Promise<SessionView> {
    await this.firstAdministrator.signUp(form, request.ip);
    return this.signIn(form, request, reply);
  }

  @Post('add')
  @Permit('admin')
  @Returns(sessionView)
  async add(
    @Body({ schema: newUserForm }) form: NewUserForm,
    @CurrentActor() actor: Actor,
  ): Promise<SessionView> {
    const user = await this.users.create(form, actor);
    return this.describeSession(await this.sessions.openOnBehalf(user, actor));
  }

  @Post('update/password')
  @Permit('self')
  async updatePassword(
    @Body({ schema: passwordForm }) form: PasswordForm,
    @CurrentActor() actor: Actor,
    @Req() request: FastifyRequest,
  ): Promise<boolean> {
    await this.sessions.changePassword(form, tokenOf(request), actor);
    return true;
  }

  private async describeSession(token: string): Promise<SessionView> {
    const { id, email, name, role, expiresAt, profile } = await this.credentials.identify(token);
    return {
      token,
      token_type: 'Bearer',
      expires_at: expiresAt && epochSeconds(expiresAt),
      id,
      email,
      name,
      role,
      profile_image_url: profile['profile_image_url'] as string,
      // The role and each thing's grants decide what a user may do.
      permissions: {},
    };
  }
}
