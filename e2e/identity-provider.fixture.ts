import { once } from 'node:events';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';

import Provider from 'oidc-provider';

export const CLIENT = { id: 'penstock', secret: 'the-client-secret' };

/** A real OpenID provider on loopback, whose refresh tokens work once. */
export async function startIdentityProvider() {
  const server = createServer().listen(0, '127.0.0.1').unref();
  await once(server, 'listening');
  const issuer = `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
  const state = {
    issuer,
    people: new Map<string, object>(),
    /** Who is at the keyboard. */
    subject: '',
    tokenSeconds: 3600,
    /** While it is, requests for tokens get a 503. */
    isDown: false,
    refreshes: 0,
    /** Every token that it has issued, oldest first. */
    accessTokens: [] as string[],
    refreshTokens: [] as string[],
    revokeLastGrant: async () => {},
  };

  const provider = new Provider(issuer, {
    clients: [
      {
        client_id: CLIENT.id,
        client_secret: CLIENT.secret,
        // A native client may come back to any port on loopback.
        application_type: 'native',
        redirect_uris: ['http://127.0.0.1/oauth/oidc/callback'],
        grant_types: ['authorization_code', 'refresh_token'],
        token_endpoint_auth_method: 'client_secret_post',
      },
    ],
    claims: {
      email: ['email', 'email_verified'],
      profile: ['name'],
      teams: ['groups', 'realm', 'hasgroups', '_claim_names', '_claim_sources'],
    },
    features: { devInteractions: { enabled: false } },
    cookies: { keys: ['a key for cookies'] },
    pkce: { required: () => true },
    issueRefreshToken: () => true,
    rotateRefreshToken: true,
    // So that userinfo accepts a short-lived token on a slow machine.
    clockTolerance: 60,
    ttl: {
      AccessToken: () => state.tokenSeconds,
      Interaction: 600,
      Grant: 600,
      Session: 600,
      RefreshToken: 600,
      IdToken: 600,
    },
    findAccount: (_, sub) => ({
      accountId: sub,
      claims: () => ({ sub, ...state.people.get(sub) }),
    }),
  });

  provider.use(async (context, next) => {
    if (context.path === '/token' && state.isDown) {
      context.status = 503;
    } else if (context.path.startsWith('/interaction/')) {
      const { params } = await provider.interactionDetails(context.req, context.res);
      const grant = new provider.Grant({ accountId: state.subject, clientId: CLIENT.id });
      grant.addOIDCScope(String(params['scope']));
      state.revokeLastGrant = () => grant.destroy();
      const result = {
        login: { accountId: state.subject },
        consent: { grantId: await grant.save() },
      };
      context.redirect(await provider.interactionResult(context.req, context.res, result));
    } else {
      await next();
    }
  });
  provider.on('grant.success', ({ oidc, body }) => {
    const issued = body as Record<'access_token' | 'refresh_token', string>;
    if (oidc.params?.['grant_type'] === 'refresh_token') state.refreshes++;
    state.accessTokens.push(issued.access_token);
    state.refreshTokens.push(issued.refresh_token);
  });
  const handle = provider.callback();
  server.on('request', (request, response) => void handle(request, response));
  return state;
}

/** Follows redirects with a cookie jar, until the next address would start with `stopAt`. */
export async function browse(url: string, stopAt: string, jar = new Map<string, string>()) {
  for (;;) {
    const cookie = [...jar].map(([name, value]) => `${name}=${value}`).join('; ');
    const response = await fetch(url, { redirect: 'manual', headers: { cookie } });
    for (const line of response.headers.getSetCookie()) {
      const [, name, value] = /^(.*?)=([^;]*)/.exec(line)!;
      jar.set(name!, value!);
    }
    const [text, location] = [await response.text(), response.headers.get('location')];
    if (location) url = new URL(location, url).href;
    if (!location || url.startsWith(stopAt)) return { status: response.status, text, url, jar };
  }
}
