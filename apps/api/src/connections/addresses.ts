import type { Connection } from '@penstock/protocol';

import type { Provider } from './connection-forms.ts';

const OWN_APIS = ['azure', 'anthropic', 'ollama'] as const;

/** All that a worker needs to call a provider. */
export function connectionOf({ url, key, config }: Omit<Provider, 'id'>): Connection {
  const { auth_type: auth, api_version: apiVersion } = config;
  const entra = auth === 'microsoft_entra_id' || auth === 'azure_ad';
  return {
    url,
    key: auth === 'none' || entra ? '' : key,
    api: entra || config.azure ? 'azure' : apiOf(url, config.provider),
    apiVersion: apiVersion || undefined,
    entra: entra || undefined,
  };
}

export function prefixOf({ config }: Provider): string {
  return config.prefix_id ? `${config.prefix_id}.` : '';
}

function apiOf(url: string, named: string | null | undefined): Connection['api'] {
  if (named) return OWN_APIS.find((api) => api === named);
  return new URL(url).hostname === 'api.anthropic.com' ? 'anthropic' : undefined;
}
