import { BadRequestException, ForbiddenException, Inject, Injectable } from '@nestjs/common';
import { type Actor, AuditLog } from '@penstock/audit';
import { Database, type Transaction, type User } from '@penstock/db';
import { SETTINGS, type Settings } from '@penstock/settings';
import type { FastifyReply } from 'fastify';

import { hashPassword, isOutdated, passwordMatches } from '../users/passwords.ts';
import { actorOf } from './caller.ts';
import type { PasswordForm, SignInForm } from './forms.ts';
import { SESSION_COOKIE, setCookie } from './session-cookie.ts';
import { SignInThrottle } from './sign-in-throttle.ts';
import { hashToken, newToken } from './tokens.ts';

const HOUR_MS = 3_600_000;

@Injectable()
export class Sessions {
  constructor(
    @Inject(SETTINGS) private readonly settings: Settings,
    private readonly database: Database,
    private readonly audit: AuditLog,
    private readonly throttle: SignInThrottle,
  ) {}

  /** Resolves with the new session's token. */
  async signIn({ email, password }: SignInForm, ip: string): Promise<string> {
    const attempt = { action: 'auth.signin', actor: null, detail: { email, ip } };
    if (this.settings.PENSTOCK_PASSWORD_SIGN_IN === 'off') {
      await this.audit.record(attempt, 'denied');
      throw new ForbiddenException('Passwords are turned off. Use single sign-on.');
    }
    const user = await this.database.prisma.user.findUnique({ where: { email } });
    const earned = await this.throttle.refusal(email, ip);
    const matches = !earned && (await passwordMatches(password, user?.passwordHash));
    const isValid = matches && user?.isActive;
    // Asked again after the slow hash, or guesses sent all at once would all be answered.
    const refusal =
      earned ??
      (await (isValid ? this.throttle.refusal(email, ip) : this.throttle.countFailure(email, ip)));
    if (refusal) {
      await this.audit.record(attempt, 'denied');
      throw refusal;
    }
    if (!isValid) {
      await this.audit.record(attempt, 'failure');
      throw new BadRequestException('The e-mail address or the password is wrong.');
    }

    const actor = actorOf({ ...user, auth: 'session' }, { ip });
    const passwordHash = isOutdated(user.passwordHash!) && (await hashPassword(password));
    return this.audit.change({ action: 'auth.signin', actor }, async (tx) => {
      const where = { id: user.id, passwordHash: user.passwordHash };
      if (passwordHash) await tx.user.updateMany({ where, data: { passwordHash } });
      return this.open(tx, user);
    });
  }

  /** For someone whom the identity provider has vouched for. `attach` commits with the session. */
  signOn(
    user: User,
    ip: string,
    attach: (tx: Transaction, token: string) => Promise<void>,
  ): Promise<string> {
    const actor = actorOf({ ...user, auth: 'session' }, { ip });
    const event = { action: 'auth.signin', actor, detail: { method: 'oidc' } };
    return this.audit.change(event, async (tx) => {
      const token = await this.open(tx, user);
      await attach(tx, token);
      return token;
    });
  }

  /** Hands the session to a browser, for as long as it lasts. */
  setCookie(reply: FastifyReply, token: string): void {
    const maxAge = Math.ceil(this.settings.PENSTOCK_SESSION_HOURS * 3600);
    setCookie(reply, SESSION_COOKIE, token, { maxAge });
  }

  /** For an administrator who has just added the user: Open WebUI answers with their token. */
  openOnBehalf(user: User, actor: Actor): Promise<string> {
    const event = { action: 'session.create', actor, detail: { user_id: user.id } };
    return this.audit.change(event, (tx) => this.open(tx, user));
  }

  async signOut(token: string, actor: Actor): Promise<void> {
    if (actor.auth === 'api_key') {
      throw new BadRequestException('An API key has no session to end. Delete the key instead.');
    }
    // Deleting sessions raises the epoch, so lapsed ones are swept now, when it rises anyway.
    const ended = [{ tokenHash: hashToken(token) }, { expiresAt: { lt: new Date() } }];
    await this.audit.change({ action: 'auth.signout', actor }, (tx) =>
      tx.session.deleteMany({ where: { OR: ended } }),
    );
  }

  /** Ends all of the user's sessions but the one that asks. */
  async changePassword(form: PasswordForm, token: string, actor: Actor): Promise<void> {
    const event = { action: 'password.update', actor };
    const user = await this.database.prisma.user.findUnique({ where: { id: actor.id } });
    if (!(await passwordMatches(form.password, user?.passwordHash))) {
      await this.audit.record(event, 'failure');
      throw new BadRequestException('The current password is wrong.');
    }

    const passwordHash = await hashPassword(form.new_password);
    const sessions = { deleteMany: { tokenHash: { not: hashToken(token) } } };
    await this.audit.change(event, (tx) =>
      tx.user.update({ where: { id: actor.id }, data: { passwordHash, sessions } }),
    );
  }

  private async open(tx: Transaction, user: User): Promise<string> {
    const token = newToken();
    const expiresAt = new Date(Date.now() + this.settings.PENSTOCK_SESSION_HOURS * HOUR_MS);
    await tx.session.create({ data: { tokenHash: hashToken(token), userId: user.id, expiresAt } });
    return token;
  }
}
