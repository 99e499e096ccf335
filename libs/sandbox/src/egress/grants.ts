import { isIP } from 'node:net';

import ipaddr from 'ipaddr.js';
import { z } from 'zod';

import {
  type Address,
  alone,
  classify,
  inRange,
  isLocalRange,
  isLoopback,
  type Range,
} from './addresses.ts';

export type Grant = { text: string } & (
  | { kind: 'public' }
  | { kind: 'name' | 'domain'; name: string; port: number }
  /** One address has a port; a CIDR range has every port. */
  | { kind: 'range'; range: Range; port?: number }
);

/** It has no address when its name was not looked up, or is left to a proxy to look up. */
export type Destination = { port: number } & (
  | { name?: string; address: Address }
  | { name: string; address?: undefined }
);

const HOST_AND_PORT =
  /^(?<wildcard>\*\.)?(?:\[(?<ipv6>[\da-f:.]+)\]|(?<host>[^:]+)):(?<port>\d{1,5})$/;
const cidr = z.union([z.cidrv4(), z.cidrv6()]);

/** A last label that is a number would make it an address in disguise, such as `0x7f.1`. */
export function isHostName(name: string): boolean {
  return /^[\w-]{1,63}(\.[\w-]{1,63})*$/.test(name) && !/(^|\.)(\d+|0x[\da-f]*)$/.test(name);
}

function read(text: string): Grant | undefined {
  const lower = text.toLowerCase();
  if (lower === 'public') return { text, kind: 'public' };
  if (cidr.safeParse(lower).success) return { text, kind: 'range', range: ipaddr.parseCIDR(lower) };

  const { wildcard, ipv6, host = '', port: digits } = HOST_AND_PORT.exec(lower)?.groups ?? {};
  const port = Number(digits);
  if (!(port >= 1 && port <= 65_535)) return undefined;
  if (isHostName(host)) return { text, kind: wildcard ? 'domain' : 'name', name: host, port };
  if (wildcard || !isIP(ipv6 ?? host)) return undefined;
  return { text, kind: 'range', range: alone(ipaddr.process(ipv6 ?? host)), port };
}

const EXPECTED = 'Expected host:port, *.domain:port, a CIDR range or "public"';

export const egressGrant = z.string().max(300).refine(read, EXPECTED);

export function parseGrant(text: string): Grant {
  const grant = read(text);
  if (!grant) throw new Error(`"${text}" is not an egress grant. ${EXPECTED}.`);
  return grant;
}

function namesHost(grant: Grant, name: string | undefined): boolean {
  if (grant.kind === 'domain') return name?.endsWith(`.${grant.name}`) ?? false;
  return grant.kind === 'name' && grant.name === name;
}

export function covers(grant: Grant, { name, address, port }: Destination): boolean {
  if (grant.kind !== 'public' && (grant.port ?? port) !== port) return false;
  // A name without a dot is never public.
  const reach = address ? classify(address) : name.includes('.') ? 'public' : 'private';
  switch (grant.kind) {
    case 'public':
      return reach === 'public';
    case 'domain':
      return reach === 'public' && namesHost(grant, name);
    case 'name':
      if (grant.name === 'localhost') return !!address && isLoopback(address);
      return reach !== 'local' && namesHost(grant, name);
    case 'range':
      if (!address || !inRange(address, grant.range)) return false;
      return reach !== 'local' || grant.port !== undefined || isLocalRange(grant.range);
  }
}

/** A look-up sends the name to the outside, so it needs a grant that could cover the answer. */
export function mayLookUp(grants: Grant[], name: string): boolean {
  const coversAnyName = (grant: Grant): boolean =>
    grant.kind === 'public' || (grant.kind === 'range' && grant.port === undefined);
  return (
    name === 'localhost' || grants.some((each) => coversAnyName(each) || namesHost(each, name))
  );
}

export function authority(host: string, port: number): string {
  return host.includes(':') ? `[${host}]:${port}` : `${host}:${port}`;
}

export function narrowestGrant(destination: Destination): string {
  const { name, address, port } = destination;
  if (!address) return authority(name, port);
  const byName = name && read(authority(name, port));
  return byName && covers(byName, destination) ? byName.text : authority(address.toString(), port);
}
