import { egressGrant } from '@penstock/sandbox';

import { isObject } from '../../http/json.ts';
import type { InstalledPlugin } from '../installed-plugin.ts';
import { ValveSchema } from '../valves/valve-schema.ts';

const DEFAULT_PORTS = new Map(
  Object.entries({
    http: 80,
    ws: 80,
    https: 443,
    wss: 443,
    postgres: 5432,
    postgresql: 5432,
    mysql: 3306,
    mariadb: 3306,
    mssql: 1433,
    mongodb: 27_017,
    redis: 6379,
    rediss: 6379,
    amqp: 5672,
    amqps: 5671,
    ldap: 389,
    ldaps: 636,
  }),
);

/** The scheme, the host and the port. A host that goes on into a `{placeholder}` is not one. */
const ADDRESS =
  /\b([a-z]{2,12})(?:\+\w{1,20})?:\/\/(?:[^\s/"'`]{1,300}@)?([\w.-]{1,253}|\[[\da-f:]{2,45}\])(?::(\d{1,5}))?(?![\w.:{$%@-])/gi;
const KEYWORD_DSN = /^(?=.{0,500}\bdbname=)(?=.{0,500}\bhost=([\w.-]+))(?:.{0,500}?\bport=(\d+))?/;
/** Documentation points at pages for people, which the plugin does not fetch. */
const DOCUMENTATION = /^\s*#.*$|^[\w -]{0,30}(?:author|funding|git|icon|license)\w{0,10}: .*$/gim;

/** Grants for the hosts that a plugin's source and valves name. Proposing one grants nothing. */
export function proposedGrants(
  { valves, description, manifest, policy }: InstalledPlugin,
  source: string,
): string[] {
  const overridden = new ValveSchema(description.valves).overriddenDefaults(valves.value);
  const unused = new Set(textsIn(overridden).flatMap(grantsIn));
  const grants = [
    ...(manifest['egress'] ?? '').split(/[\s,]+/),
    ...grantsIn(source.replace(DOCUMENTATION, '')).filter((grant) => !unused.has(grant)),
    ...textsIn([valves.value, policy.env]).flatMap(grantsIn),
  ];
  return [...new Set(grants)].filter(
    (grant) => egressGrant.safeParse(grant).success && !policy.egress.includes(grant),
  );
}

export function grantsIn(text: string): string[] {
  const urls = [...text.matchAll(ADDRESS)].flatMap(([, scheme, host, given]) => {
    const port = given ?? DEFAULT_PORTS.get(scheme!.toLowerCase());
    return port ? [`${host!.toLowerCase().replace(/\.$/, '')}:${port}`] : [];
  });
  const [, host, port = 5432] = KEYWORD_DSN.exec(text) ?? [];
  return host ? [...urls, `${host.toLowerCase()}:${port}`] : urls;
}

function textsIn(value: unknown): string[] {
  if (typeof value === 'string') return [value];
  return Array.isArray(value) || isObject(value) ? Object.values(value).flatMap(textsIn) : [];
}
