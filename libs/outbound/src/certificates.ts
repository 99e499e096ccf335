import { readFile } from 'node:fs/promises';
import { rootCertificates } from 'node:tls';

import { type Settings, StartupError } from '@penstock/settings';

type Sources = Pick<Settings, 'SSL_CERT_FILE' | 'NODE_EXTRA_CA_CERTS'>;

const CERTIFICATE = /-----BEGIN CERTIFICATE-----[^-]+-----END CERTIFICATE-----/g;
const READ_BY_CLIENTS = [
  'SSL_CERT_FILE',
  'REQUESTS_CA_BUNDLE',
  'CURL_CA_BUNDLE',
  'NODE_EXTRA_CA_CERTS',
];

/** All that the operator trusts, as one bundle; nothing where the defaults were left alone. */
export async function readCertificates(sources: Sources): Promise<string | undefined> {
  const read = async (setting: keyof Sources): Promise<string[] | undefined> => {
    const file = sources[setting];
    if (!file) return undefined;
    const text = await readFile(file, 'utf8').catch((error: Error) => {
      throw new StartupError(`Cannot read ${setting}: ${error.message}`);
    });
    // The file may hold a private key as well.
    return text.match(CERTIFICATE) ?? [];
  };
  const roots = await read('SSL_CERT_FILE');
  const extra = await read('NODE_EXTRA_CA_CERTS');
  if (!roots && !extra) return undefined;
  return `${[...new Set([...(roots ?? rootCertificates), ...(extra ?? [])])].join('\n')}\n`;
}

export function certificateVariables(bundle: string | undefined): Record<string, string> {
  return bundle ? Object.fromEntries(READ_BY_CLIENTS.map((name) => [name, bundle])) : {};
}
