import { Inject, Injectable, NotFoundException } from '@nestjs/common';
import { outboundDispatcher } from '@penstock/outbound';
import type { JsonObject } from '@penstock/protocol';
import { SETTINGS, type Settings } from '@penstock/settings';
import * as oidc from 'openid-client';
import { fetch } from 'undici';

import { claimAt } from './claims.ts';

export const PROVIDER_TIMEOUT_SECONDS = 10;

/** What ties the provider's answer to the browser that asked for it. */
export interface Challenge {
  verifier: string;
  state: string;
  nonce: string;
  redirectUri: string;
}

export type Tokens = Pick<
  oidc.TokenEndpointResponse,
  'access_token' | 'refresh_token' | 'expires_in'
>;

export interface Assertion {
  issuer: string;
  subject: string;
  claims: JsonObject;
  tokens: Tokens;
}

/** The operator's OpenID Connect provider. It is first asked when needed, so start-up never waits. */
@Injectable()
export class IdentityProvider {
  private discovered?: Promise<oidc.Configuration>;

  constructor(@Inject(SETTINGS) private readonly settings: Settings) {}

  async challenge(redirectUri: string): Promise<{ challenge: Challenge; url: URL }> {
    const verifier = oidc.randomPKCECodeVerifier();
    const [state, nonce] = [oidc.randomState(), oidc.randomNonce()];
    const url = oidc.buildAuthorizationUrl(await this.configuration(), {
      redirect_uri: redirectUri,
      scope: this.settings.PENSTOCK_OIDC_SCOPES,
      code_challenge: await oidc.calculatePKCECodeChallenge(verifier),
      code_challenge_method: 'S256',
      state,
      nonce,
    });
    return { challenge: { verifier, state, nonce, redirectUri }, url };
  }

  /** `query` is what the provider sent the browser back with. */
  async redeem(challenge: Challenge, query: string): Promise<Assertion> {
    const configuration = await this.configuration();
    const url = new URL(query, challenge.redirectUri);
    const tokens = await oidc.authorizationCodeGrant(configuration, url, {
      pkceCodeVerifier: challenge.verifier,
      expectedState: challenge.state,
      expectedNonce: challenge.nonce,
    });
    const stated = tokens.claims()!;
    const more: JsonObject =
      this.lacksClaims(stated) && configuration.serverMetadata().userinfo_endpoint
        ? await oidc.fetchUserInfo(configuration, tokens.access_token, stated.sub)
        : {};
    const email = stated['email'] || more['email'];
    // A source's word on verification counts only for the address that it gives itself.
    const [email_verified] = [stated, more]
      .filter((source) => source['email'] === email)
      .flatMap((source) => source['email_verified'] ?? []);
    const claims = { ...more, ...stated, email, email_verified };
    return { issuer: stated.iss, subject: stated.sub, claims, tokens };
  }

  /** Undefined if the provider has withdrawn the grant. Any other failure may pass, and is thrown. */
  async refresh(refreshToken: string): Promise<Tokens | undefined> {
    try {
      return await oidc.refreshTokenGrant(await this.configuration(), refreshToken);
    } catch (error) {
      if (error instanceof oidc.ResponseBodyError && error.error === 'invalid_grant') return;
      throw error;
    }
  }

  /** A provider may keep any claim for its userinfo endpoint, as Okta does with `email_verified`. */
  private lacksClaims(stated: JsonObject): boolean {
    const { PENSTOCK_OIDC_GROUPS_CLAIM: groups, PENSTOCK_OIDC_ROLES_CLAIM: roles } = this.settings;
    const verified = this.settings.PENSTOCK_OIDC_TRUST_EMAIL !== 'on' && 'email_verified';
    return ['email', verified, groups, roles].some((name) => name && !claimAt(stated, name));
  }

  private configuration(): Promise<oidc.Configuration> {
    return (this.discovered ??= this.discover().catch((error: unknown) => {
      this.discovered = undefined;
      throw error;
    }));
  }

  private async discover(): Promise<oidc.Configuration> {
    const { PENSTOCK_OIDC_ISSUER: issuer, PENSTOCK_OIDC_CLIENT_ID: id } = this.settings;
    if (!issuer || !id) throw new NotFoundException('Single sign-on is not set up.');
    const dispatcher = await outboundDispatcher(this.settings);
    const server = new URL(issuer);
    const secret = this.settings.PENSTOCK_OIDC_CLIENT_SECRET;
    return oidc.discovery(server, id, undefined, secret ? sending(secret) : oidc.None(), {
      timeout: PROVIDER_TIMEOUT_SECONDS,
      // oxlint-disable-next-line typescript/no-deprecated -- The settings admit HTTP on loopback only.
      execute: server.protocol === 'http:' ? [oidc.allowInsecureRequests] : [],
      [oidc.customFetch]: (url, options) => fetch(url, { ...options, dispatcher }),
    });
  }
}

/** Basic is the standard's default, but providers disagree on its encoding, so it comes second. */
function sending(secret: string): oidc.ClientAuth {
  return (server, ...request) => {
    const takesPost = server.token_endpoint_auth_methods_supported?.includes('client_secret_post');
    return (takesPost ? oidc.ClientSecretPost : oidc.ClientSecretBasic)(secret)(server, ...request);
  };
}

/** Never the error itself, whose cause can hold a response with tokens in it. */
export function reasonOf(error: unknown): string {
  if (!(error instanceof Error)) return 'unknown';
  return 'error' in error
    ? `${error.message} (${String(error.error).slice(0, 100)})`
    : error.message;
}
