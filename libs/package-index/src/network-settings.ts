import type { SecureContext } from 'node:tls';

import { StartupError } from '@penstock/settings';

import { tlsContext } from './certificates.ts';
import { isOn, type Variables } from './files.ts';
import { optionsIn, words } from './options.ts';

/** How packages are fetched, wherever they come from. */
export interface NetworkSettings {
  proxy: { httpProxy: string; httpsProxy: string; noProxy: string };
  /** Made on first use, as reading certificates takes a while and most starts build nothing. */
  tls: () => SecureContext;
  /** Each a host, or a host and port, whose certificate is not checked. */
  insecureHosts: string[];
  timeoutMs: number;
  /** Variables for uv that say which releases may be chosen. None is secret. */
  rules: Record<string, string>;
}

export function readNetworkSettings(variables: Variables): NetworkSettings {
  const { env, pip, uv } = optionsIn(variables);
  const either = (name: string): string | undefined => env[name.toLowerCase()] ?? env[name];
  const wheelsOnly =
    isOn(env['UV_NO_BUILD']) || uv['no-build'] || pip.get('only-binary') === ':all:';
  const rules = Object.entries({
    UV_NO_BUILD: wheelsOnly ? 'true' : undefined,
    UV_INDEX_STRATEGY: env['UV_INDEX_STRATEGY'] ?? uv['index-strategy'],
    UV_EXCLUDE_NEWER: env['UV_EXCLUDE_NEWER'] ?? uv['exclude-newer'],
    UV_PRERELEASE: env['UV_PRERELEASE'] ?? uv.prerelease,
  });
  let context: SecureContext | undefined;
  return {
    proxy: {
      httpProxy: proxyUrl(pip.get('proxy') ?? either('HTTP_PROXY') ?? either('ALL_PROXY')),
      httpsProxy: proxyUrl(pip.get('proxy') ?? either('HTTPS_PROXY') ?? either('ALL_PROXY')),
      noProxy: either('NO_PROXY') ?? '',
    },
    tls: () => (context ??= tlsContext(env, pip)),
    insecureHosts: words(
      env['UV_INSECURE_HOST'],
      pip.get('trusted-host'),
      uv['allow-insecure-host'],
    ).map((host) => host.replace(/^\w+:\/\/|\/$/g, '')),
    timeoutMs: 1000 * (Number(env['UV_HTTP_TIMEOUT'] ?? pip.get('timeout')) || 30),
    rules: Object.fromEntries(rules.filter((rule): rule is [string, string] => Boolean(rule[1]))),
  };
}

function proxyUrl(proxy = ''): string {
  const url = proxy === '' || proxy.includes('://') ? proxy : `http://${proxy}`;
  if (url !== '' && !URL.canParse(url)) throw new StartupError('The proxy setting is not a URL.');
  return url;
}
