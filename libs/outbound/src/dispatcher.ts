import { productVersion, type Settings } from '@penstock/settings';
import { type Agent, type Dispatcher, EnvHttpProxyAgent } from 'undici';

import { readCertificates } from './certificates.ts';

export type OutboundSettings = Pick<
  Settings,
  'HTTP_PROXY' | 'HTTPS_PROXY' | 'NO_PROXY' | 'SSL_CERT_FILE' | 'NODE_EXTRA_CA_CERTS'
>;

export interface OutboundOptions extends Pick<Agent.Options, 'headersTimeout' | 'bodyTimeout'> {
  /** For a destination with an authority of its own, or one that asks for a client certificate. */
  tls?: { ca?: string; key?: string; cert?: string };
}

const NEVER_PROXIED = ['localhost', '127.0.0.1', '[::1]'];

/** For all of the platform's own HTTP: it goes through the operator's proxy, and trusts their CA. */
export async function outboundDispatcher(
  settings: OutboundSettings,
  { tls: own, ...options }: OutboundOptions = {},
): Promise<Dispatcher> {
  const ca = await readCertificates(settings);
  const tls = { ...own, ca: own?.ca ?? ca };
  const { NO_PROXY: direct = '' } = settings;
  return new EnvHttpProxyAgent({
    ...options,
    httpProxy: settings.HTTP_PROXY ?? '',
    httpsProxy: settings.HTTPS_PROXY ?? '',
    noProxy: direct.trim() === '*' ? '*' : [direct, ...NEVER_PROXIED].join(','),
    connect: tls,
    requestTls: tls,
    proxyTls: { ca },
  });
}

/** Only `fetch` names its client by itself, and many firewalls refuse a request that does not. */
export const userAgent = (): string => `Penstock/${productVersion()}`;
