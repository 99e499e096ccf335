import { randomBytes } from 'node:crypto';

import {
  BadGatewayException,
  BadRequestException,
  Injectable,
  NotFoundException,
} from '@nestjs/common';
import { AuditLog } from '@penstock/audit';
import { Database } from '@penstock/db';
import type { AuthChallenge } from '@penstock/protocol';
import { scrubber, Vault } from '@penstock/secrets';

import type { Caller, Requester } from '../../identity/caller.ts';
import { hasOwnSignIn, type ToolServer } from '../../tool-servers/server-forms.ts';
import { clientRowOf, mayUse, ServerRegistry } from '../../tool-servers/server-registry.ts';
import { AuthorizationServers, type Flow } from './authorization-servers.ts';
import { clientPath, type Holder, joinedScopes, ServerTokens } from './server-tokens.ts';

export const TICKET_SECONDS = 600;
const TICKET_CONTEXT = 'sign-in to a tool server';

/** Kept in a cookie, so that only the browser which began a sign-in can finish it. */
interface Ticket {
  by: Holder;
  server: string;
  installation: string;
  flow: Flow;
  next: string;
  expiresAt: number;
}

type Registration = Pick<Flow, 'client' | 'redirectUrl'>;
export type Callback = Partial<Record<'code' | 'state' | 'iss' | 'error', string>>;

/** A user's own sign-in to an MCP server, by OAuth 2.1 with PKCE. */
@Injectable()
export class ServerSignIn {
  constructor(
    private readonly registry: ServerRegistry,
    private readonly authorities: AuthorizationServers,
    private readonly tokens: ServerTokens,
    private readonly database: Database,
    private readonly vault: Vault,
    private readonly audit: AuditLog,
  ) {}

  /** `client` is the server's tool id without `server:`. */
  async serverFor(client: string, caller: Caller): Promise<ToolServer> {
    const server = (await this.registry.read()).value.find(({ id }) => id === `server:${client}`);
    if (server && hasOwnSignIn(server) && mayUse(caller, server)) return server;
    throw new NotFoundException(`You have no tool server "${client}" with a sign-in of its own.`);
  }

  async begin(
    server: ToolServer,
    by: Requester,
    origin: string,
    next: string,
  ): Promise<{ page: URL; ticket: string }> {
    const { installation } = server.binding;
    const redirectUrl = `${origin}${clientPath(server)}/callback`;
    const challenge = await this.challengeOf(server, by);
    const known = await this.registration(installation);
    const flow: Flow = {
      redirectUrl,
      state: randomBytes(24).toString('base64url'),
      scope: joinedScopes(
        server.info.oauth_scope || challenge?.scope,
        await this.tokens.scope(server, by),
      ),
      resourceMetadataUrl: challenge?.resourceMetadataUrl,
      client:
        server.info.oauth_client_id || isUsable(known, redirectUrl) ? known?.client : undefined,
    };
    const page = await this.authorities.begin(server, flow).catch((error: unknown) => {
      throw new BadGatewayException(`The sign-in cannot begin: ${reasonOf(error, server)}`);
    });
    if (flow.client !== known?.client) await this.register(installation, flow);

    const ticket: Ticket = {
      by: { caller: { id: by.caller.id }, actor: by.actor },
      server: server.id,
      installation,
      flow: { ...abridged(flow), scope: page.searchParams.get('scope') ?? undefined },
      next,
      expiresAt: Date.now() + TICKET_SECONDS * 1000,
    };
    return { page, ticket: this.vault.seal(ticket, TICKET_CONTEXT) };
  }

  /** Resolves with the page to go on to. */
  async finish(sealed: string, { code, state, iss, error }: Callback): Promise<string> {
    const { by, server: id, installation, flow, next } = this.open(sealed, state);
    const server = (await this.registry.read()).value.find(
      ({ binding }) => binding.installation === installation,
    );
    try {
      if (!server) throw new Error('The server has been removed or changed.');
      if (!code) throw new Error(error ?? 'No code came back.');
      const tokens = await this.authorities.redeem(server, flow, code, iss);
      const issuer = { client: flow.client!, discovery: flow.discovery!, resource: flow.resource };
      await this.tokens.keep(server, by, tokens, issuer, flow.scope);
      return next;
    } catch (thrown) {
      const reason = reasonOf(thrown, server);
      const event = {
        action: 'tool_server.sign_in',
        actor: by.actor,
        pluginId: id,
        detail: { reason },
      };
      await this.audit.record(event, 'failure');
      throw new BadRequestException(`The sign-in failed: ${reason}`);
    }
  }

  /** What the server says to a request without a token. Discovery can do without it. */
  private async challengeOf(
    server: ToolServer,
    { actor }: Requester,
  ): Promise<AuthChallenge | undefined> {
    let challenge: AuthChallenge | undefined;
    await Promise.allSettled([
      this.registry.listings.ask(server.id, server.binding, {
        actor,
        onReport: (report) => 'challenge' in report && (challenge = report.challenge),
      }),
    ]);
    return challenge;
  }

  private open(sealed: string, state: string | undefined): Ticket {
    const stale = new BadRequestException('This sign-in has expired, or began in another browser.');
    let ticket: Ticket;
    try {
      ticket = this.vault.open(sealed, TICKET_CONTEXT) as Ticket;
    } catch {
      throw stale;
    }
    if (ticket.expiresAt < Date.now() || ticket.flow.state !== state) throw stale;
    return ticket;
  }

  private async registration(installation: string): Promise<Registration | undefined> {
    const name = clientRowOf(installation);
    const row = await this.database.prisma.configuration.findUnique({ where: { name } });
    return row ? (this.vault.open(row.sealed, name) as Registration) : undefined;
  }

  private async register(
    installation: string,
    { client, redirectUrl }: Registration,
  ): Promise<void> {
    const name = clientRowOf(installation);
    const data = { name, sealed: this.vault.seal({ client, redirectUrl }, name) };
    await this.database.prisma.configuration.upsert({
      where: { name },
      create: data,
      update: data,
    });
  }
}

function isUsable(known: Registration | undefined, redirectUrl: string): boolean {
  const expiry = known?.client?.client_secret_expires_at || Infinity;
  return known?.redirectUrl === redirectUrl && expiry * 1000 > Date.now();
}

/** A cookie has room only for what redeeming the code takes. */
function abridged(flow: Flow): Flow {
  const { authorizationServerUrl, authorizationServerMetadata: metadata } = flow.discovery!;
  const authorizationServerMetadata =
    metadata &&
    only(
      metadata,
      /^(issuer|token_endpoint|token_endpoint_auth_methods_supported|authorization_response_iss_parameter_supported)$/,
    );
  const client = only(
    flow.client!,
    /^(client_id|client_secret|issuer|token_endpoint_auth_method)$/,
  );
  return { ...flow, client, discovery: { authorizationServerUrl, authorizationServerMetadata } };
}

function only<Fields extends object>(fields: Fields, names: RegExp): Fields {
  return Object.fromEntries(Object.entries(fields).filter(([name]) => names.test(name))) as Fields;
}

function reasonOf(error: unknown, server: ToolServer | undefined): string {
  const { message, cause } = error as Error;
  const text = cause instanceof Error ? `${message}: ${cause.message}` : message;
  return scrubber([server?.info.oauth_client_secret ?? ''])(text).slice(0, 500);
}
