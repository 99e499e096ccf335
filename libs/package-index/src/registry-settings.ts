import { homedir } from 'node:os';
import path from 'node:path';

import { StartupError } from '@penstock/settings';
import ini from 'ini';

import { readIfPresent, type Variables } from './files.ts';
import type { IndexSettings, Source } from './index-settings.ts';
import { basicAuthorization, takeLogin } from './login.ts';
import { readNetworkSettings } from './network-settings.ts';

const REGISTRY_KEY = /^(?:(@[\w.-]+):)?registry$/;
const VARIABLE = /^npm_config_/i;

/** Reads the operator's npm registries. Proxies and certificates are those for Python's indexes. */
export function readRegistrySettings(
  variables: Variables,
  defaultRegistry: () => string,
): IndexSettings {
  const named = npmOptions(variables);
  const options = new Map([['registry', named.get('registry') ?? defaultRegistry()], ...named]);
  const sources = [...options].flatMap(([key, place]): Source[] => {
    const [isRegistry, scope] = REGISTRY_KEY.exec(key) ?? [];
    return isRegistry ? [{ kind: 'npm', scope, ...registryAt(place, options) }] : [];
  });
  return { ...readNetworkSettings(variables), sources };
}

/** Variables win over the user's .npmrc. */
function npmOptions(env: Variables): Map<string, string> {
  const fromVariables = Object.entries(env).flatMap(([name, value]): [string, string][] => {
    const key = name.replace(VARIABLE, '');
    return key !== name && value ? [[key.startsWith('//') ? key : key.toLowerCase(), value]] : [];
  });
  const file =
    new Map(fromVariables).get('userconfig') ?? path.join(env['HOME'] ?? homedir(), '.npmrc');
  const fromFile = Object.entries(ini.parse(readIfPresent(file))).map(
    ([key, value]): [string, string] => [
      key,
      String(value).replace(/\$\{(\w+)\}/g, (_, name: string) => env[name] ?? ''),
    ],
  );
  return new Map([...fromFile, ...fromVariables]);
}

function registryAt(place: string, options: Map<string, string>): Omit<Source, 'kind'> {
  const url = URL.parse(place.replace(/\/?$/, '/'));
  if (!url || !/^https?:$/.test(url.protocol)) {
    throw new StartupError("A registry in npm's settings is no HTTP URL.");
  }
  const login = takeLogin(url);
  // The credentials for a path serve all that lies below it, and the longest path wins.
  const option = (name: string): string | undefined =>
    [...options]
      .filter(([key]) => key.endsWith(`/:${name}`))
      .filter(([key]) => `//${url.host}${url.pathname}`.startsWith(key.slice(0, -name.length - 1)))
      .toSorted(([a], [b]) => b.length - a.length)[0]?.[1];
  const [token, encoded] = [option('_authToken'), option('_auth')];
  if (token) return { url, authorization: `Bearer ${token}` };
  if (encoded) return { url, authorization: `Basic ${encoded}` };
  return { url, authorization: login.some(Boolean) ? basicAuthorization(login) : undefined };
}
