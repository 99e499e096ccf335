import type { OAuthTokens } from '@modelcontextprotocol/client';
import { Injectable } from '@nestjs/common';
import { type Actor, type AuditEvent, AuditLog } from '@penstock/audit';
import { Database, type Transaction } from '@penstock/db';
import type { AuthChallenge } from '@penstock/protocol';
import { Vault } from '@penstock/secrets';

import { type Held, hasExpired, heldFrom, isDue } from '../../identity/sign-on/held-tokens.ts';
import { NO_LEASE, type Renewal, renewedIfDue } from '../../identity/sign-on/token-renewal.ts';
import { nameOf, type ToolServer } from '../../tool-servers/server-forms.ts';
import type { Viewer } from '../../turns/tools/tool-source.ts';
import { AuthorizationServers, type Issuer, OAUTH_TIMEOUT_MS } from './authorization-servers.ts';

const LEASE_MS = 2 * OAUTH_TIMEOUT_MS;

/** Whose tokens they are. */
export interface Holder {
  caller: { id: string };
  actor: Actor;
}

interface Grant extends Held, Issuer {
  /** What the user granted, and what the server has asked for since. */
  scope?: string;
}

export const clientPath = ({ id }: ToolServer): string =>
  `/oauth/clients/${id.slice('server:'.length)}`;
export const signInPath = (server: ToolServer): string => `${clientPath(server)}/authorize`;

/** Each user's own tokens for the MCP servers that they have signed in to. */
@Injectable()
export class ServerTokens {
  constructor(
    private readonly database: Database,
    private readonly vault: Vault,
    private readonly audit: AuditLog,
    private readonly authorities: AuthorizationServers,
  ) {}

  /** Reads no row until the token is due a renewal. */
  async accessToken(server: ToolServer, viewer: Viewer): Promise<string | undefined> {
    const known = await this.known(server, viewer);
    if (isDue(known.grant)) known.grant = await this.renewed(server, viewer);
    return known.grant && !hasExpired(known.grant) ? known.grant.accessToken : undefined;
  }

  async scope(server: ToolServer, by: Holder): Promise<string | undefined> {
    return (await this.read(keyOf(server, by)))?.held.scope;
  }

  async keep(
    server: ToolServer,
    by: Holder,
    tokens: OAuthTokens,
    issuer: Issuer,
    asked?: string,
  ): Promise<void> {
    const key = keyOf(server, by);
    const scope = tokens.scope ?? asked;
    const sealed = this.seal(key, { ...heldFrom(tokens), ...issuer, scope });
    await this.audit.change(
      { ...eventOf('sign_in', server, by), detail: { scope } },
      async (tx) => {
        await forget(tx, key);
        await tx.toolServerToken.create({ data: { ...key, sealed, leasedUntil: NO_LEASE } });
      },
    );
  }

  async remove(server: ToolServer, by: Holder): Promise<void> {
    await this.audit.change(eventOf('sign_out', server, by), (tx) => forget(tx, keyOf(server, by)));
  }

  /** The next call renews a token that was refused, and the next sign-in asks for a missing scope. */
  async refused(
    server: ToolServer,
    viewer: Viewer,
    token: string,
    challenge: AuthChallenge,
  ): Promise<string | undefined> {
    const isInvalid = challenge.status === 401;
    if (!isInvalid && !challenge.scope) return undefined;
    const key = keyOf(server, viewer);
    const stored = await this.read(key);
    let grant = stored?.held;
    if (stored?.held.accessToken === token) {
      const scope = joinedScopes(stored.held.scope, challenge.scope);
      grant = { ...stored.held, scope, ...(isInvalid && { refreshAt: 0, expiresAt: 0 }) };
      await this.database.prisma.toolServerToken.updateMany({
        where: { ...key, sealed: stored.sealed },
        data: { sealed: this.seal(key, grant) },
      });
    }
    (await this.known(server, viewer)).grant = grant;

    const refusal = `"${nameOf(server)}" refused the user's token, and did not run the call.`;
    if (isInvalid && grant?.refreshToken) return `${refusal} It will be renewed for the next.`;
    return `${refusal} They must sign in again, at ${signInPath(server)}.`;
  }

  /** Signing in or out raises the epoch. A renewal does not: each replica finds it when it is due. */
  private known(server: ToolServer, viewer: Viewer): Promise<{ grant?: Grant }> {
    const key = keyOf(server, viewer);
    return viewer.snapshot.read(contextOf(key), async () => ({
      grant: (await this.read(key))?.held,
    }));
  }

  private renewed(server: ToolServer, by: Holder): Promise<Grant | undefined> {
    const key = keyOf(server, by);
    const renewal: Renewal<Grant> = {
      event: eventOf('renew', server, by),
      leaseMs: LEASE_MS,
      read: () => this.read(key),
      update: (tx, where, data) =>
        tx.toolServerToken.updateMany({ where: { ...key, ...where }, data }),
      seal: (grant) => this.seal(key, grant),
      renew: async (old) => {
        const tokens = await this.authorities.renew(server, old, old.refreshToken!);
        const { client, discovery, resource, scope } = old;
        return tokens && { ...heldFrom(tokens), client, discovery, resource, scope };
      },
      onWithdrawn: () => this.remove(server, by),
      explain: () => ({ message: `Your token for "${nameOf(server)}" could not be renewed.` }),
    };
    return renewedIfDue(renewal, { database: this.database, audit: this.audit });
  }

  private async read(key: Key): Promise<{ held: Grant; sealed: string } | undefined> {
    const row = await this.database.prisma.toolServerToken.findFirst({ where: key });
    if (!row) return undefined;
    return { held: this.vault.open(row.sealed, contextOf(key)) as Grant, sealed: row.sealed };
  }

  private seal(key: Key, grant: Grant): string {
    return this.vault.seal(grant, contextOf(key));
  }
}

type Key = Record<'installation' | 'userId', string>;

function keyOf({ binding }: ToolServer, { caller }: Holder): Key {
  return { installation: binding.installation, userId: caller.id };
}

function contextOf({ installation, userId }: Key): string {
  return `tokens of ${userId} for the server ${installation}`;
}

function eventOf(verb: string, { id }: ToolServer, { actor }: Holder): AuditEvent {
  return { action: `tool_server.${verb}`, actor, pluginId: id };
}

/** The tools that a token was shown go with it. */
async function forget(tx: Transaction, where: Key): Promise<void> {
  await tx.toolServerToken.deleteMany({ where });
  await tx.toolListing.deleteMany({ where });
}

export function joinedScopes(...scopes: (string | null | undefined)[]): string | undefined {
  return [...new Set(scopes.flatMap((scope) => scope?.match(/\S+/g) ?? []))].join(' ') || undefined;
}
