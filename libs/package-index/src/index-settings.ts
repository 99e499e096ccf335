import { existsSync } from 'node:fs';
import path from 'node:path';
import { pathToFileURL } from 'node:url';

import { StartupError } from '@penstock/settings';

import { isOn, readIfPresent, type Variables } from './files.ts';
import { basicAuthorization, type Login, takeLogin } from './login.ts';
import { type NetworkSettings, readNetworkSettings } from './network-settings.ts';
import { type Options, optionsIn, words } from './options.ts';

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

export interface IndexSettings extends NetworkSettings {
  /** The first index that has a package supplies it, so the default one comes last. */
  sources: Source[];
}

/** Reads the operator's settings for uv and for pip. Where both have one, uv's wins. */
export function readIndexSettings(variables: Variables, defaultIndex: () => string): IndexSettings {
  return {
    ...readNetworkSettings(variables),
    sources: sourcesIn(optionsIn(variables), defaultIndex),
  };
}

function sourcesIn({ env, pip, uv }: Options, defaultIndex: () => string): Source[] {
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
    takeLogin(url),
    [env[`${prefix}_USERNAME`], env[`${prefix}_PASSWORD`]],
    netrcLogin(env, url.hostname),
  ].find((pair) => pair.some(Boolean));
  if (kind === 'index') url.pathname = url.pathname.replace(/\/?$/, '/');
  return { kind, url, authorization: login && basicAuthorization(login) };
}

function netrcLogin({ NETRC, HOME = '' }: Variables, host: string): Login {
  const text = readIfPresent(NETRC ?? path.join(HOME, '.netrc')).replace(/^\s*#.*/gm, '');
  const machines = text.split(/(?:^|\s)(?:machine|default)\s/).map((one) => words(one));
  const [, ...fields] = machines.find(([name]) => name === host) ?? [];
  return ['login', 'password'].map((key) => fields.find((_, at) => fields[at - 1] === key));
}
