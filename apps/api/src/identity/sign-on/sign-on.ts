import {
  BadGatewayException,
  BadRequestException,
  HttpException,
  Injectable,
} from '@nestjs/common';
import { AuditLog } from '@penstock/audit';
import { BrokenSeal, Vault } from '@penstock/secrets';

import { Sessions } from '../sessions.ts';
import { type Assertion, type Challenge, IdentityProvider, reasonOf } from './identity-provider.ts';
import { OAuthTokens } from './oauth-tokens.ts';
import { Provisioning } from './provisioning.ts';

export const TICKET_SECONDS = 600;
const TICKET_CONTEXT = 'sign-on ticket';

/** Travels sealed in the browser, so that any replica can finish what another began. */
interface Ticket {
  challenge: Challenge;
  next: string;
  expiresAt: number;
}

/** The authorization code flow, with PKCE. */
@Injectable()
export class SignOn {
  constructor(
    private readonly provider: IdentityProvider,
    private readonly provisioning: Provisioning,
    private readonly sessions: Sessions,
    private readonly tokens: OAuthTokens,
    private readonly vault: Vault,
    private readonly audit: AuditLog,
  ) {}

  async begin(redirectUri: string, next: string): Promise<{ url: URL; ticket: string }> {
    const { challenge, url } = await this.provider
      .challenge(redirectUri)
      .catch((error: unknown) => {
        if (error instanceof HttpException) throw error;
        throw new BadGatewayException(`The identity provider is unavailable: ${reasonOf(error)}`);
      });
    const ticket: Ticket = { challenge, next, expiresAt: Date.now() + TICKET_SECONDS * 1000 };
    return { url, ticket: this.vault.seal(ticket, TICKET_CONTEXT) };
  }

  /** Resolves with the new session's token. */
  async finish(
    sealed: string,
    query: string,
    ip: string,
  ): Promise<{ token: string; next: string }> {
    let assertion: Assertion | undefined;
    try {
      const { challenge, next } = this.open(sealed);
      assertion = await this.provider.redeem(challenge, query).catch((error: unknown) => {
        throw new BadRequestException(`Single sign-on failed: ${reasonOf(error)}`);
      });
      const { tokens } = assertion;
      const user = await this.provisioning.userFor(assertion);
      const token = await this.sessions.signOn(user, ip, (tx, session) =>
        this.tokens.keep(tx, session, tokens),
      );
      return { token, next };
    } catch (error) {
      if (!(error instanceof HttpException)) throw error;
      const detail = { method: 'oidc', ip, subject: assertion?.subject, reason: error.message };
      const attempt = { action: 'auth.signin', actor: null, detail };
      await this.audit.record(attempt, assertion ? 'denied' : 'failure');
      throw error;
    }
  }

  private open(sealed: string): Ticket {
    try {
      const ticket = this.vault.open(sealed, TICKET_CONTEXT) as Ticket;
      if (ticket.expiresAt > Date.now()) return ticket;
    } catch (error) {
      if (!(error instanceof BrokenSeal)) throw error;
    }
    throw new BadRequestException('This sign-on took too long, or began in another browser.');
  }
}
