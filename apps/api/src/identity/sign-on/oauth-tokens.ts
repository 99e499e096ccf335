import { setTimeout as sleep } from 'node:timers/promises';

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

/** Long enough for discovery and a refresh, each at its time-out. */
const LEASE_MS = 3 * PROVIDER_TIMEOUT_SECONDS * 1000;
const NO_LEASE = new Date(0);
const POLL_MS = 50;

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

  /** A refresh token may work only once, so one replica takes a lease and the others wait for it. */
  private async load(sessionHash: string, actor: Actor): Promise<Held | undefined> {
    const rows = this.database.prisma.providerToken;
    for (;;) {
      const row = await rows.findUnique({ where: { sessionHash } });
      const held = row ? (this.vault.open(row.sealed, contextOf(sessionHash)) as Held) : undefined;
      this.known.set(sessionHash, { held });
      if (!row || !isDue(held)) return held;

      const { count } = await rows.updateMany({
        where: { sessionHash, sealed: row.sealed, leasedUntil: { lt: new Date() } },
        data: { leasedUntil: new Date(Date.now() + LEASE_MS) },
      });
      if (count === 1) return this.refresh(sessionHash, held!, actor);
      await sleep(POLL_MS);
    }
  }

  private async refresh(sessionHash: string, old: Held, actor: Actor): Promise<Held> {
    const event = { action: 'auth.refresh', actor };
    const release = { where: { sessionHash }, data: { leasedUntil: NO_LEASE } };
    let tokens: Tokens | undefined;
    try {
      tokens = await this.provider.refresh(old.refreshToken!);
    } catch (error) {
      await this.database.prisma.providerToken.updateMany(release);
      await this.audit.record({ ...event, detail: { reason: reasonOf(error) } }, 'failure');
      if (!hasExpired(old)) return old;
      const message = 'The identity provider could not renew your access token. Try again.';
      throw new Fault('provider_error', message, { status: 503, retryAfter: '1' });
    }
    if (!tokens) return this.endSession(sessionHash, actor);

    const held = heldFrom({ ...tokens, refresh_token: tokens.refresh_token ?? old.refreshToken });
    const data = { ...release.data, sealed: this.vault.seal(held, contextOf(sessionHash)) };
    await this.audit.change(event, (tx) => tx.providerToken.updateMany({ ...release, data }));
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
