import { Cluster, Redis, type RedisOptions } from 'ioredis';

export type RedisClient = Redis | Cluster;
type Patience = Pick<
  RedisOptions,
  'enableOfflineQueue' | 'commandTimeout' | 'maxRetriesPerRequest'
>;

/** After a managed server's failover, the old primary keeps its connections, and refuses writes. */
const isDemoted = ({ message }: Error): boolean => message.includes('READONLY');

/** The first address says what they all are, by its scheme, and gives the credentials. */
export function connectRedis(addresses: string[], patience: Patience): RedisClient {
  const urls = addresses.map((address) => new URL(address));
  const first = urls[0]!;
  const [scheme, kind] = first.protocol.slice(0, -1).split('+');
  if (!kind) return new Redis(first.href, { ...patience, reconnectOnError: isDemoted });

  const [username, password] = [first.username, first.password].map(
    (part) => decodeURIComponent(part) || undefined,
  );
  const tls = scheme === 'rediss' ? {} : undefined;
  const nodes = (usualPort: number): { host: string; port: number }[] =>
    urls.map(({ hostname, port }) => ({ host: hostname, port: Number(port) || usualPort }));

  if (kind === 'cluster') {
    return new Cluster(nodes(6379), {
      enableOfflineQueue: patience.enableOfflineQueue ?? true,
      redisOptions: { ...patience, username, password, tls },
      // A certificate names the host, and not the address that it would be resolved to.
      dnsLookup: (host, found) => found(null, host),
    });
  }
  return new Redis({
    ...patience,
    reconnectOnError: isDemoted,
    name: decodeURIComponent(first.pathname.slice(1)),
    sentinels: nodes(26_379),
    username,
    password,
    sentinelUsername: username,
    sentinelPassword: password,
    tls,
    sentinelTLS: tls,
    enableTLSForSentinelMode: Boolean(tls),
  });
}
