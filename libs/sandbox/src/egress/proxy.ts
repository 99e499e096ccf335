import type { Socket } from 'node:net';
import { unescape } from 'node:querystring';
import { pipeline } from 'node:stream/promises';

import type { Settings } from '@penstock/settings';
import ipaddr from 'ipaddr.js';
import { Client } from 'undici';

import { classify, inRange } from './addresses.ts';
import type { Destination } from './grants.ts';

export type Proxies = Pick<Settings, 'HTTPS_PROXY' | 'HTTP_PROXY' | 'NO_PROXY'>;

const HTTP_PORT = 80;
const PATIENCE_MS = 30_000;

/** The protocol inside a connection is unknown, so its port chooses the proxy. */
export function proxyFor(proxies: Proxies, destination: Destination): string | undefined {
  const { address, port } = destination;
  if (address && classify(address) === 'local') return undefined;
  const exceptions = proxies.NO_PROXY?.toLowerCase().match(/[^\s,]+/g) ?? [];
  if (exceptions.some((entry) => excepts(entry, destination))) return undefined;
  return port === HTTP_PORT ? proxies.HTTP_PROXY : (proxies.HTTPS_PROXY ?? proxies.HTTP_PROXY);
}

function excepts(entry: string, { name, address, port }: Destination): boolean {
  if (entry === '*') return true;
  if (ipaddr.isValidCIDR(entry)) return !!address && inRange(address, ipaddr.parseCIDR(entry));
  const [, host = entry, only = port] = /^\[?([^:]+|.+(?=\]))\]?(?::(\d+))?$/.exec(entry) ?? [];
  if (Number(only) !== port) return false;
  if (ipaddr.isValid(host)) return ipaddr.process(host).toString() === address?.toString();
  return `.${name ?? ''}`.endsWith(`.${host.replace(/^\*?\./, '')}`);
}

/** Joins a sandbox's connection to `host:port` through the proxy, whose password it never sees. */
export async function tunnel(
  inner: Socket,
  proxy: string,
  target: string,
  ca?: string,
): Promise<void> {
  const { origin, username, password } = new URL(proxy);
  const credentials = Buffer.from(unescape(`${username}:${password}`)).toString('base64');
  const headers = {
    host: target,
    ...(username && { 'proxy-authorization': `Basic ${credentials}` }),
  };
  const client = new Client(origin, { connect: { ca }, headersTimeout: PATIENCE_MS });
  inner.once('close', () => void client.destroy());
  const { statusCode, socket: outer } = await client.connect({ path: target, headers });
  if (statusCode !== 200) {
    outer.destroy();
    throw new Error(`The proxy answered ${statusCode}`);
  }
  outer.allowHalfOpen = true;
  // Either side may hang up as it likes.
  await Promise.allSettled([pipeline(inner, outer), pipeline(outer, inner)]);
}
