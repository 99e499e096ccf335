import { Injectable } from '@nestjs/common';
import { type Actor, AuditLog } from '@penstock/audit';
import { Database, type Transaction } from '@penstock/db';
import { epochSeconds, Fault, type OAuthToken } from '@penstock/protocol';
import { Vault } from '@penstock/secrets';
import { LRUCache } from 'lru-cache';

import { hashToken } from '../tokens.ts';
import { hasExpired, type Held, heldFrom, isDue } from './held-tokens.ts';
import {
  IdentityProvider,
  PROVIDER_TIMEOUT_SECONDS,
  reasonOf,
  type Tokens,
} from './identity-provider.ts';
import { NO_LEASE, type Renewal, renewedIfDue } from './token-renewal.ts';

/** Long enough for discovery and a refresh, each at its time-out. */
const LEASE_MS = 3 * PROVIDER_TIMEOUT_SECONDS * 1000;

/** The provider's tokens for each session that began with single sign-on. They end when it does. */
@Injectable()
export class OAuthTokens {
  private readonly known = new LRUCache<string, { held?: Held }>({ max: 20_000 });
  private readonly loading = new Map<string, Promise<Held | undefined>>();

  constructor(
    private readonly database: Database,
    private readonly vault: Vault,
    private readonly audit: AuditLog,
    private readonly provider: IdentityProvider,
  ) {}

  async keep(tx: Transaction, sessionToken: string, tokens: Tokens): Promise<void> {
    const sessionHash = hashToken(sessionToken);
    const sealed = this.vault.seal(heldFrom(tokens), contextOf(sessionHash));
    await tx.providerToken.create({ data: { sessionHash, sealed, leasedUntil: NO_LEASE } });
  }

  /** For a session that has been authenticated. Reads no row until the token is due a refresh. */
  async accessToken(sessionToken: string, actor: Actor): Promise<OAuthToken | undefined> {
    const sessionHash = hashToken(sessionToken);
    const known = this.known.get(sessionHash);
    const held = known && !isDue(known.held) ? known.held : await this.loadOnce(sessionHash, actor);
    if (!held || hasExpired(held)) return undefined;
    const expires_at = held.expiresAt ? epochSeconds(held.expiresAt) : null;
    return { access_token: held.accessToken, token_type: 'Bearer', expires_at };
  }

  private loadOnce(sessionHash: string, actor: Actor): Promise<Held | undefined> {
    let loading = this.loading.get(sessionHash);
    if (!loading) {
      loading = this.load(sessionHash, actor).finally(() => this.loading.delete(sessionHash));
      this.loading.set(sessionHash, loading);
    }
    return loading;
  }

  private async load(sessionHash: string, actor: Actor): Promise<Held | undefined> {
    const { database, vault, audit } = this;
    const context = contextOf(sessionHash);
    const renewal: Renewal<Held> = {
      event: { action: 'auth.refresh', actor },
      leaseMs: LEASE_MS,
      read: async () => {
        const row = await database.prisma.providerToken.findUnique({ where: { sessionHash } });
        return row
          ? { held: vault.open(row.sealed, context) as Held, sealed: row.sealed }
          : undefined;
      },
      update: (tx, where, data) =>
        tx.providerToken.updateMany({ where: { sessionHash, ...where }, data }),
      seal: (held) => vault.seal(held, context),
      renew: async ({ refreshToken }) => {
        const tokens = await this.provider.refresh(refreshToken!);
        return (
          tokens && heldFrom({ ...tokens, refresh_token: tokens.refresh_token ?? refreshToken })
        );
      },
      onWithdrawn: () => this.endSession(sessionHash, actor),
      explain: (error) => ({
        message: 'The identity provider could not renew your access token.',
        detail: { reason: reasonOf(error) },
      }),
    };
    const held = await renewedIfDue(renewal, { database, audit });
    this.known.set(sessionHash, { held });
    return held;
  }

  private async endSession(tokenHash: string, actor: Actor): Promise<never> {
    const reason = 'The identity provider has ended your sign-in.';
    await this.audit.change({ action: 'auth.signout', actor, detail: { reason } }, (tx) =>
      tx.session.deleteMany({ where: { tokenHash } }),
    );
    throw new Fault('forbidden', `${reason} Sign in again.`, { status: 401 });
  }
}

function contextOf(sessionHash: string): string {
  return `OAuth tokens of ${sessionHash}`;
}
