import { randomUUID } from 'node:crypto';

import { log } from '@penstock/logging';
import { connectRedis, type RedisClient } from '@penstock/redis';
import { RateLimiterRedis } from 'rate-limiter-flexible';

import { Counters, type Release } from './counters.ts';

/** The slots of a replica that has died are free again after this long. */
const LEASE_MS = 15_000;

/** Takes or renews a slot, in a set of holders that is sorted by when their leases end. */
const HOLD = `
  local key, holder, slots = KEYS[1], ARGV[1], tonumber(ARGV[2])
  local now = redis.call('TIME')[1] * 1000
  redis.call('ZREMRANGEBYSCORE', key, '-inf', now)
  if not redis.call('ZSCORE', key, holder) and redis.call('ZCARD', key) >= slots then return 0 end
  redis.call('ZADD', key, now + ${LEASE_MS}, holder)
  redis.call('PEXPIRE', key, ${LEASE_MS})
  return 1`;

/** Counts across replicas. While Redis is away, each replica counts for itself. */
export class RedisCounters extends Counters {
  private readonly redis: RedisClient;
  private readonly prefix: string;

  /** `installation` keeps apart the counts of installations that share a Redis. */
  constructor(addresses: string[], installation: string) {
    super();
    this.prefix = `penstock:limits:${installation}`;
    this.redis = connectRedis(addresses, { enableOfflineQueue: false, commandTimeout: 2000 });
    this.redis.on('error', warn);
    this.windows = new RateLimiterRedis({
      ...Counters.UNLIMITED,
      storeClient: this.redis,
      keyPrefix: this.prefix,
      insuranceLimiter: this.windows,
    });
  }

  override async hold(key: string, slots: number): Promise<Release | undefined> {
    const [set, holder] = [`${this.prefix}:${key}`, randomUUID()];
    const take = (): Promise<unknown> => this.redis.eval(HOLD, 1, set, holder, slots);
    try {
      if (!(await take())) return undefined;
    } catch (error) {
      warn(error);
      return super.hold(key, slots);
    }
    const renewal = setInterval(() => void take().catch(warn), LEASE_MS / 3);
    return () => {
      clearInterval(renewal);
      this.redis.zrem(set, holder).catch(warn);
    };
  }

  close(): void {
    this.redis.disconnect();
  }
}

function warn(error: unknown): void {
  log.warn({ reason: String(error) }, 'Redis is unavailable, so limits count on each replica');
}
