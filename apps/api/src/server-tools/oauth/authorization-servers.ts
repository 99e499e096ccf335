import type {
  FetchLike,
  OAuthClientProvider,
  OAuthDiscoveryState,
  OAuthTokens,
  StoredOAuthClientInformation,
} from '@modelcontextprotocol/client';
import { Inject, Injectable, type OnModuleDestroy } from '@nestjs/common';
import { outboundDispatcher } from '@penstock/outbound';
import { SETTINGS, type Settings } from '@penstock/settings';
import { type Dispatcher, fetch } from 'undici';

import type { ToolServer } from '../../tool-servers/server-forms.ts';

export const OAUTH_TIMEOUT_MS = 10_000;

/** One user's way through the authorization code flow. The SDK fills it in as it goes. */
export interface Flow {
  redirectUrl: string;
  state: string;
  scope?: string;
  resourceMetadataUrl?: string;
  client?: StoredOAuthClientInformation;
  discovery?: OAuthDiscoveryState;
  verifier?: string;
  resource?: string;
}

/** What renewing a token takes. */
export type Issuer = Required<Pick<Flow, 'client' | 'discovery'>> & Pick<Flow, 'resource'>;

const sdk = (): Promise<typeof import('@modelcontextprotocol/client')> =>
  import('@modelcontextprotocol/client');

/** Talks to the authorization servers that MCP servers name, by the MCP SDK's rules. */
@Injectable()
export class AuthorizationServers implements OnModuleDestroy {
  private dispatcher?: Promise<Dispatcher>;

  constructor(@Inject(SETTINGS) private readonly settings: Settings) {}

  /** Discovers the authorization server, registers with it if need be, and gives the page to visit. */
  async begin(server: ToolServer, flow: Flow): Promise<URL> {
    const { page } = await this.advance(server, flow);
    requireSafe(page!, server);
    return page!;
  }

  async redeem(server: ToolServer, flow: Flow, code: string, iss?: string): Promise<OAuthTokens> {
    return (await this.advance(server, flow, { authorizationCode: code, iss })).tokens!;
  }

  /** Undefined if the authorization server has withdrawn the grant. */
  async renew(
    server: ToolServer,
    issuer: Issuer,
    refreshToken: string,
  ): Promise<OAuthTokens | undefined> {
    const { refreshAuthorization, OAuthError } = await sdk();
    const { client, discovery, resource } = issuer;
    try {
      return await refreshAuthorization(discovery.authorizationServerUrl, {
        metadata: discovery.authorizationServerMetadata,
        clientInformation: { ...client, ...configuredClient(server) },
        refreshToken,
        resource,
        fetchFn: this.fetchFor(server),
      });
    } catch (error) {
      if (error instanceof OAuthError && /^(invalid_grant|invalid_client)$/.test(error.code))
        return undefined;
      throw error;
    }
  }

  async onModuleDestroy(): Promise<void> {
    await (await this.dispatcher)?.destroy();
  }

  private async advance(
    server: ToolServer,
    flow: Flow,
    answer?: { authorizationCode: string; iss?: string },
  ): Promise<{ page?: URL; tokens?: OAuthTokens }> {
    const outcome: { page?: URL; tokens?: OAuthTokens } = {};
    const configured = configuredClient(server);
    const provider: OAuthClientProvider = {
      redirectUrl: flow.redirectUrl,
      clientMetadataUrl: server.info.oauth_client_metadata_url ?? undefined,
      clientMetadata: {
        client_name: 'Penstock',
        redirect_uris: [flow.redirectUrl],
        grant_types: ['authorization_code', 'refresh_token'],
        response_types: ['code'],
      },
      sdkLogger: {},
      state: () => flow.state,
      clientInformation: () => (configured ? { ...flow.client, ...configured } : flow.client),
      saveClientInformation: (client) => {
        // An administrator's client is bound to the first issuer, so that its secret goes to no other.
        if (configured && client.client_id !== configured.client_id) {
          throw new Error('The server now names another authorization server.');
        }
        flow.client = client;
      },
      discoveryState: () => flow.discovery,
      saveDiscoveryState: (discovery) => void (flow.discovery = discovery),
      codeVerifier: () => flow.verifier!,
      saveCodeVerifier: (verifier) => void (flow.verifier = verifier),
      saveResourceUrl: (resource) => void (flow.resource = resource),
      tokens: () => undefined,
      saveTokens: (tokens) => void (outcome.tokens = tokens),
      redirectToAuthorization: (page) => void (outcome.page = page),
    };
    const { auth } = await sdk();
    await auth(provider, {
      ...answer,
      serverUrl: server.binding.url,
      scope: flow.scope,
      skipIssuerMetadataValidation: server.info.oauth_any_issuer ?? false,
      resourceMetadataUrl: URL.parse(flow.resourceMetadataUrl ?? '') ?? undefined,
      fetchFn: this.fetchFor(server),
    });
    return outcome;
  }

  private fetchFor(server: ToolServer): FetchLike {
    return async (target, init) => {
      requireSafe(new URL(target), server);
      const dispatcher = await (this.dispatcher ??= outboundDispatcher(this.settings));
      const signal = AbortSignal.timeout(OAUTH_TIMEOUT_MS);
      const options = { ...init, dispatcher, signal, redirect: 'manual' };
      return (await fetch(target, options as Parameters<typeof fetch>[1])) as Response;
    };
  }
}

function configuredClient({ info }: ToolServer): StoredOAuthClientInformation | undefined {
  const { oauth_client_id: id, oauth_client_secret: secret } = info;
  return id ? { client_id: id, client_secret: secret ?? undefined } : undefined;
}

/** A server must not be able to aim Penstock at the plain HTTP services of its network. */
function requireSafe(url: URL, { binding }: ToolServer): void {
  const own = new URL(binding.url);
  if (url.protocol === 'https:' || (url.protocol === own.protocol && url.hostname === own.hostname))
    return;
  throw new Error(
    `The server named ${url.protocol}//${url.host}, which is neither HTTPS nor its own host.`,
  );
}
