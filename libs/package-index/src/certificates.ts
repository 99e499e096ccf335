import { readdirSync, statSync } from 'node:fs';
import path from 'node:path';
import { createSecureContext, rootCertificates, type SecureContext } from 'node:tls';

import { readIfPresent, type Variables } from './files.ts';

const BUNDLES = ['SSL_CERT_FILE', 'REQUESTS_CA_BUNDLE', 'CURL_CA_BUNDLE', 'NODE_EXTRA_CA_CERTS'];

/** Trusts the usual authorities and every one that the operator names, and shows their identity. */
export function tlsContext(env: Variables, pip: Map<string, string>): SecureContext {
  const folders = env['SSL_CERT_DIR']?.split(':') ?? [];
  const places = new Set([pip.get('cert'), ...BUNDLES.map((name) => env[name]), ...folders]);
  const named = [...places].flatMap((place) => (place ? filesAt(place) : [])).map(readIfPresent);
  const identityFile = env['SSL_CLIENT_CERT'] ?? pip.get('client-cert');
  const identity = identityFile && readIfPresent(identityFile);
  return createSecureContext({
    ca: [...rootCertificates, ...named],
    cert: identity,
    key: identity,
  });
}

/** In a folder, OpenSSL reads only the files that are named for their subject's hash. */
function filesAt(place: string): string[] {
  if (!statSync(place, { throwIfNoEntry: false })?.isDirectory()) return [place];
  return readdirSync(place)
    .filter((name) => /^[\da-f]{8}\.\d+$/.test(name))
    .map((name) => path.join(place, name));
}
