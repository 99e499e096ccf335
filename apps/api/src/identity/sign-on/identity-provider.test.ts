import { once } from 'node:events';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { text } from 'node:stream/consumers';

import { readSettings } from '@penstock/settings';
import { expect, onTestFinished, test } from 'vitest';

import { IdentityProvider } from './identity-provider.ts';

const encoded = (part: object) => Buffer.from(JSON.stringify(part)).toString('base64url');

/** Signs on at a scripted provider. */
async function signOn({ metadata = {}, idToken = {}, userInfo = {} }) {
  const secret = { inHeader: false, inBody: false };
  const server = createServer((request, response) => {
    void text(request).then((body) => {
      if (request.url === '/token') {
        secret.inHeader = request.headers.authorization === `Basic ${btoa('client:secret')}`;
        secret.inBody = body.includes('client_secret=secret');
      }
      response.setHeader('content-type', 'application/json');
      response.end(JSON.stringify(answers[request.url!]));
    });
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => void server.close());
  const issuer = `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
  const claims = { iss: issuer, aud: 'client', sub: 'ana', nonce: 'n', iat: 1, exp: 2 ** 32 };
  const answers: Record<string, object> = {
    '/.well-known/openid-configuration': {
      issuer,
      token_endpoint: `${issuer}/token`,
      userinfo_endpoint: `${issuer}/me`,
      ...metadata,
    },
    '/token': {
      access_token: 'access',
      token_type: 'Bearer',
      id_token: `${encoded({ alg: 'RS256' })}.${encoded({ ...claims, ...idToken })}.AA`,
    },
    '/me': { sub: 'ana', ...userInfo },
  };
  const settings = readSettings({
    PENSTOCK_OIDC_ISSUER: issuer,
    PENSTOCK_OIDC_CLIENT_ID: 'client',
    PENSTOCK_OIDC_CLIENT_SECRET: 'secret',
  });
  const challenge = { verifier: 'v', state: 's', nonce: 'n', redirectUri: `${issuer}/back` };
  return { ...(await new IdentityProvider(settings).redeem(challenge, '?code=c&state=s')), secret };
}

const [email, other] = ['ana@example.com', 'other@example.com'];

test.for([
  [{ email }, { email, email_verified: true }, true],
  [{ email }, { email: other, email_verified: true }, undefined],
  [{ email, email_verified: false }, { email, email_verified: true }, false],
  [{ email_verified: true }, { email }, undefined],
] as const)('with %j in the token and %j in userinfo, verified is %s', async (row) => {
  const [idToken, userInfo, verified] = row;
  const { claims } = await signOn({ idToken, userInfo });
  expect([claims['email'], claims['email_verified']]).toEqual([email, verified]);
});

test.for([
  [undefined, false],
  [['client_secret_basic'], false],
  [['client_secret_basic', 'client_secret_post'], true],
] as const)('a provider that lists %j gets the secret in a way that it takes', async (row) => {
  const [methods, inBody] = row;
  const { secret } = await signOn({ metadata: { token_endpoint_auth_methods_supported: methods } });
  expect(secret).toEqual({ inBody, inHeader: !inBody });
});
