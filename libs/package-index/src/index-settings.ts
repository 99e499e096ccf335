import { existsSync } from 'node:fs';
import { homedir } from 'node:os';
import path from 'node:path';
import { unescape } from 'node:querystring';
import type { SecureContext } from 'node:tls';
import { pathToFileURL } from 'node:url';

import { StartupError } from '@penstock/settings';

import { tlsContext } from './certificates.ts';
import { isOn, readIfPresent, type Variables } from './files.ts';
import { pipOptions } from './pip-config.ts';
import { uvOptions } from './uv-config.ts';

/** Somewhere that packages come from. */
export interface Source {
  /** An index has a page for each project. `links` is one page, or one folder, of files. */
  kind: 'index' | 'links' | 'npm';
  /** The packages, such as `@acme`, that an npm registry is for. Without it, all the rest. */
  scope?: string;
  /** Without credentials. */
  url: URL;
  authorization?: string;
}

export interface IndexSettings {
  /** The first index that has a package supplies it, so the default one comes last. */
  sources: Source[];
  proxy: { httpProxy: string; httpsProxy: string; noProxy: string };
  /** Made on first use, as reading certificates takes a while and most starts build nothing. */
  tls: () => SecureContext;
  /** Each a host, or a host and port, whose certificate is not checked. */
  insecureHosts: string[];
  timeoutMs: number;
  /** Variables for uv that say which releases may be chosen. None is secret. */
  rules: Record<string, string>;
}

/** Reads the operator's settings for uv and for pip. Where both have one, uv's wins. */
export function readIndexSettings(variables: Variables, defaultIndex: () => string): IndexSettings {
  const { env, pip, uv } = optionsIn(variables);
  return { ...readNetworkSettings(variables), sources: sourcesIn(env, pip, uv, defaultIndex) };
}

function optionsIn(variables: Variables): {
  env: Variables;
  pip: Map<string, string>;
  uv: ReturnType<typeof uvOptions>;
} {
  const given = Object.entries(variables).filter(([, value]) => value);
  const env: Variables = { HOME: homedir(), ...Object.fromEntries(given) };
  return { env, pip: pipOptions(env), uv: uvOptions(env) };
}

export function readNetworkSettings(variables: Variables): Omit<IndexSettings, 'sources'> {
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

function sourcesIn(
  env: Variables,
  pip: Map<string, string>,
  uv: ReturnType<typeof uvOptions>,
  defaultIndex: () => string,
): Source[] {
  // As `name=url`, the form that they have in `UV_INDEX`.
  const listed = (wanted: (index: NonNullable<typeof uv.index>[number]) => unknown): string[] =>
    (uv.index ?? [])
      .filter((index) => !index.explicit && wanted(index))
      .map(({ name, url }) => (name ? `${name}=${url}` : url));
  const main =
    env['UV_DEFAULT_INDEX'] ??
    env['UV_INDEX_URL'] ??
    env['PIP_INDEX_URL'] ??
    listed((index) => index.default && index.format !== 'flat')[0] ??
    uv['index-url'] ??
    pip.get('index-url') ??
    defaultIndex();
  const indexes = words(
    env['UV_INDEX'],
    env['UV_EXTRA_INDEX_URL'],
    listed((index) => !index.default && index.format !== 'flat'),
    uv['extra-index-url'],
    pip.get('extra-index-url'),
    main,
  );
  const links = words(
    env['UV_FIND_LINKS']?.split(','),
    listed((index) => index.format === 'flat'),
    uv['find-links'],
    pip.get('find-links'),
  );
  const noIndex = uv['no-index'] || isOn(pip.get('no-index'));
  return [
    ...links.map((entry) => sourceOf('links', entry, env)),
    ...(noIndex ? [] : indexes).map((entry) => sourceOf('index', entry, env)),
    // pip passes over a folder that is not there, so operators leave such settings in place.
  ].filter(({ url }) => url.protocol !== 'file:' || existsSync(url));
}

function sourceOf(kind: Source['kind'], entry: string, env: Variables): Source {
  const [, name = '', place = ''] = /^(?:([\w.-]+)=)?(.*)$/.exec(entry)!;
  const url = place.includes('://') ? URL.parse(place) : pathToFileURL(place);
  if (!url || !/^(https?|file):$/.test(url.protocol)) {
    throw new StartupError("A package index in uv's or pip's settings is no HTTP URL or folder.");
  }
  const prefix = `UV_INDEX_${name.toUpperCase().replace(/\W/g, '_')}`;
  const login = [
    [url.username, url.password].map(unescape),
    [env[`${prefix}_USERNAME`], env[`${prefix}_PASSWORD`]],
    netrcLogin(env, url.hostname),
  ].find((pair) => pair.some(Boolean));
  url.username = url.password = '';
  if (kind === 'index') url.pathname = url.pathname.replace(/\/?$/, '/');
  const authorization = login && `Basic ${Buffer.from(login.join(':')).toString('base64')}`;
  return { kind, url, authorization };
}

function netrcLogin({ NETRC, HOME = '' }: Variables, host: string): (string | undefined)[] {
  const text = readIfPresent(NETRC ?? path.join(HOME, '.netrc')).replace(/^\s*#.*/gm, '');
  const machines = text.split(/(?:^|\s)(?:machine|default)\s/).map((one) => words(one));
  const [, ...fields] = machines.find(([name]) => name === host) ?? [];
  return ['login', 'password'].map((key) => fields.find((_, at) => fields[at - 1] === key));
}

function proxyUrl(proxy = ''): string {
  const url = proxy === '' || proxy.includes('://') ? proxy : `http://${proxy}`;
  if (url !== '' && !URL.canParse(url)) throw new StartupError('The proxy setting is not a URL.');
  return url;
}

function words(...values: (string | string[] | undefined)[]): string[] {
  return values.flat().flatMap((value) => value?.match(/\S+/g) ?? []);
}
