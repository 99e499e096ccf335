import { randomUUID } from 'node:crypto';
import { isDeepStrictEqual } from 'node:util';

import { BadRequestException } from '@nestjs/common';
import { DEFAULT_POOL, type ServerBinding } from '@penstock/protocol';
import { credentialsIn, isSecretName } from '@penstock/secrets';

import { grantsFrom, sharingOf } from '../access/index.ts';
import { PLACEHOLDER, secretsIn, Shape } from '../secrets/index.ts';
import type { ServerForm, ToolServer } from './server-forms.ts';

type Strings = Record<string, string>;
type Target = Pick<ServerBinding, 'via' | 'url' | 'command' | 'args'>;

const DEFAULT_POLICY = { timeout_seconds: 60, memory_mb: 512, egress: [], pool: DEFAULT_POOL };

export function formOf(server: ToolServer): ServerForm {
  const { via, url, path, spec, command, args, env } = server.binding;
  const { info, key, headers } = server;
  const hidden = (values: Strings): Strings => mapStrings(values, (value) => value && PLACEHOLDER);
  return {
    type: via === 'openapi' ? via : 'mcp',
    url: shownUrl(url),
    path: shownUrl(path),
    ...(via === 'openapi' ? { spec_type: spec ? 'json' : 'url', spec } : { transport: via }),
    ...(via === 'stdio' && { command, args, env: hidden(env) }),
    auth_type: server.authType,
    key: key && PLACEHOLDER,
    headers: hidden(headers),
    config: { ...server.config, enable: server.isEnabled, ...sharingOf(server.grants) },
    info: { ...info, ...(info.oauth_client_secret && { oauth_client_secret: PLACEHOLDER }) },
    policy: server.policyChoices,
  };
}

export function withForms(stored: ToolServer[], forms: ServerForm[]): ToolServer[] {
  const servers = forms.map((form, position) => withForm(stored, form, position));
  const repeated = servers.find(({ id }, at) => servers.findIndex((one) => one.id === id) !== at);
  if (repeated) throw new BadRequestException(`Two servers have the id "${repeated.id}".`);
  return servers;
}

/** A secret that is left out or is a placeholder is kept, but only for the place it was given for. */
export function withForm(stored: ToolServer[], form: ServerForm, position: number): ToolServer {
  const ownId = form.info?.id || String(position);
  const id = form.type === 'mcp' ? `server:mcp:${ownId}` : `server:${ownId}`;
  const namesake = stored.find((one) => one.id === id);
  const target = targetOf({ ...form, url: restoredUrl(form.url, namesake?.binding.url) });
  const old = namesake && isAt(namesake.binding, target) ? namesake : undefined;
  const source = specOf({ ...form, path: restoredUrl(form.path, old?.binding.path) });
  const addresses = [target.url, source.path];

  const secret = (
    given: string | null | undefined,
    read: (from: ToolServer) => unknown,
  ): string => {
    const value = given ?? (namesake && read(namesake) ? PLACEHOLDER : '');
    const kept = value === PLACEHOLDER ? old && read(old) : value;
    if (typeof kept === 'string') return kept;
    throw new BadRequestException(
      `The server "${ownId}" is new or has moved, so send its secrets again.`,
    );
  };
  const secrets = (
    given: Strings | null | undefined,
    read: (from: ToolServer) => Strings,
  ): Strings =>
    mapStrings(given ?? (old ? read(old) : {}), (value, name) =>
      secret(value, (from) => read(from)[name]),
    );
  if (addresses.some((one) => one.includes(PLACEHOLDER))) secret(PLACEHOLDER, () => undefined);
  const key = secret(form.key, (from) => from.key);
  const headers = secrets(form.headers === '' ? {} : form.headers, (from) => from.headers);
  const env = secrets(form.env, (from) => from.binding.env);
  const clientSecret = secret(
    form.info?.oauth_client_secret,
    (from) => from.info.oauth_client_secret,
  );

  const authType = form.auth_type ?? (key ? 'bearer' : 'none');
  const { access_control: _, access_grants: __, ...config } = form.config ?? {};
  const info = { ...form.info, id: ownId, oauth_client_secret: clientSecret || undefined };
  const policyChoices = form.policy ?? namesake?.policyChoices ?? {};
  const sent = Object.entries(headers).map(([name, value]) => [name.toLowerCase(), value] as const);
  if (authType === 'bearer' && key) sent.push(['authorization', `Bearer ${key}`]);

  const isSameClient =
    old?.authType === authType && old.info.oauth_client_id === info.oauth_client_id;
  const binding: ServerBinding = {
    installation: isSameClient ? old.binding.installation : randomUUID(),
    revision: old?.binding.revision ?? '',
    user: null,
    ...target,
    ...source,
    ...(authType === 'api_key' && { apiKey: key }),
    headers: Object.fromEntries(sent),
    env,
    policy: { ...DEFAULT_POLICY, concurrency: target.via === 'stdio' ? 8 : 256, ...policyChoices },
    secrets: [
      key,
      ...addresses.flatMap(keysIn),
      ...secretsInHeaders(headers),
      ...secretsIn(env, Shape.of(null)),
    ],
  };
  if (!isDeepStrictEqual(binding, old?.binding)) binding.revision = randomUUID();
  return {
    id,
    isEnabled: config.enable !== false,
    listsPerUser: form.type === 'mcp' && authType.includes('oauth'),
    binding,
    authType,
    key,
    headers,
    grants: grantsFrom(form.config ?? {}) ?? [],
    info,
    config,
    policyChoices,
  };
}

/** Some servers take their key in the query. A spec's address may be relative. */
function keysIn(url: string): string[] {
  return credentialsIn(url.includes('://') ? url : `http://server/${url}`);
}

function shownUrl(url: string): string {
  return keysIn(url).reduce((shown, key) => shown.replace(`=${key}`, `=${PLACEHOLDER}`), url);
}

/** An address that comes back as it was shown stands for the stored one. */
function restoredUrl(given: ServerForm['url'], stored: string | undefined): ServerForm['url'] {
  return stored !== undefined && given === shownUrl(stored) ? stored : given;
}

function targetOf({ type, transport, url, command, args }: ServerForm): Target {
  if (command) return { via: 'stdio', url: '', command, args: args ?? [] };
  const remote = { command: '', args: [] };
  if (type === 'openapi') return { ...remote, via: type, url: url!.replace(/\/+$/, '') };
  const usual = /\/sse\/?$/.test(new URL(url!).pathname) ? 'sse' : 'http';
  return { ...remote, via: transport ?? usual, url: url! };
}

function isAt({ url, command, args }: Target, other: Target): boolean {
  return isDeepStrictEqual([url, command, args], [other.url, other.command, other.args]);
}

function specOf({ type, path, spec, spec_type }: ServerForm): Pick<ServerBinding, 'path' | 'spec'> {
  if (type === 'mcp') return { path: '' };
  if (!spec || spec_type === 'url') return { path: path || 'openapi.json' };
  return { path: '', spec: typeof spec === 'string' ? spec : JSON.stringify(spec) };
}

/** Not every value: scrubbing a tenant's name or an API's version would mangle results. */
function secretsInHeaders(headers: Strings): string[] {
  return Object.entries(headers)
    .filter(
      ([name, value]) =>
        isSecretName(name) || /auth|cookie/i.test(name) || /^[\w=+.-]{20,}$/.test(value),
    )
    .flatMap(([, value]) => [value, ...value.split(/[ ;]+/).filter(({ length }) => length >= 8)]);
}

function mapStrings(values: Strings, map: (value: string, name: string) => string): Strings {
  return Object.fromEntries(
    Object.entries(values).map(([name, value]) => [name, map(value, name)]),
  );
}
