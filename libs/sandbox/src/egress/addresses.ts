import ipaddr from 'ipaddr.js';

export type Address = ipaddr.IPv4 | ipaddr.IPv6;
export type Range = [Address, number];

const LOOPBACK = ['127.0.0.0/8', '0.0.0.0/8', '::/127'].map((text) => ipaddr.parseCIDR(text));
const LOCAL = [
  ...LOOPBACK,
  ...[
    '169.254.0.0/16',
    'fe80::/10',
    // The clouds' metadata services that are not link-local: AWS, Google, Azure, Alibaba, Oracle.
    'fd00:ec2::/32',
    'fd20:ce::254/128',
    '168.63.129.16/32',
    '100.100.100.200/32',
    '192.0.0.192/32',
  ].map((text) => ipaddr.parseCIDR(text)),
];
const NAT64 = ipaddr.parseCIDR('64:ff9b::/96');
const GLOBAL_IPV6 = ipaddr.parseCIDR('2000::/3');
const [AF_INET, AF_INET6] = [2, 10];

export function inRange(address: Address, range: Range): boolean {
  return address.kind() === range[0].kind() && address.match(range);
}

export function isLoopback(address: Address): boolean {
  return LOOPBACK.some((range) => inRange(address, range));
}

/** Whether the range holds nothing but loopback, link-local or metadata addresses. */
export function isLocalRange([start, bits]: Range): boolean {
  return LOCAL.some((range) => inRange(start, range) && bits >= range[1]);
}

export function alone(address: Address): Range {
  return [address, address.toByteArray().length * 8];
}

export function classify(address: Address): 'local' | 'private' | 'public' {
  if (inRange(address, NAT64))
    return classify(ipaddr.fromByteArray(address.toByteArray().slice(12)));
  if (isLocalRange(alone(address))) return 'local';
  const routable = address.kind() === 'ipv4' || inRange(address, GLOBAL_IPV6);
  return routable && address.range() === 'unicast' ? 'public' : 'private';
}

export function isPublicAddress(text: string): boolean {
  return classify(ipaddr.process(text)) === 'public';
}

/** Reads a `sockaddr_in` or `sockaddr_in6`. An IPv4 address written as IPv6 comes out as IPv4. */
export function parseSocketAddress(bytes: Buffer): { address: Address; port: number } | undefined {
  const family = bytes.length >= 16 && bytes.readUInt16LE(0);
  const isIPv6 = family === AF_INET6 && bytes.length >= 24;
  if (family !== AF_INET && !isIPv6) return undefined;
  const written = ipaddr.fromByteArray([
    ...(isIPv6 ? bytes.subarray(8, 24) : bytes.subarray(4, 8)),
  ]);
  return { address: ipaddr.process(written.toString()), port: bytes.readUInt16BE(2) };
}
