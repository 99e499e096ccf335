import { Fault } from '@penstock/protocol';
import { type RateLimiterAbstract, RateLimiterMemory } from 'rate-limiter-flexible';

export interface Tally {
  count: number;
  /** Until the count starts again from zero. */
  msLeft: number;
}

export type Release = () => void;

/** Counts in this process. `RedisCounters` does the same for all replicas. */
export class Counters {
  /** Callers compare counts with their own limits, so the library's is never reached. */
  protected static readonly UNLIMITED = { points: Number.MAX_SAFE_INTEGER, duration: 60 };

  protected windows: RateLimiterAbstract = new RateLimiterMemory(Counters.UNLIMITED);
  private readonly held = new Map<string, number>();

  /** Counts one more, in a window that opens with the first. */
  async add(key: string, windowSeconds: number): Promise<Tally> {
    const result = await this.windows.consume(key, 1, { customDuration: windowSeconds });
    return { count: result.consumedPoints, msLeft: result.msBeforeNext };
  }

  async peek(key: string): Promise<Tally> {
    const result = await this.windows.get(key);
    return { count: result?.consumedPoints ?? 0, msLeft: result?.msBeforeNext ?? 0 };
  }

  /** Takes one of the key's slots, if one is free. */
  async hold(key: string, slots: number): Promise<Release | undefined> {
    const taken = this.held.get(key) ?? 0;
    if (taken >= slots) return undefined;
    this.held.set(key, taken + 1);
    return () => {
      const left = this.held.get(key)! - 1;
      if (left === 0) this.held.delete(key);
      else this.held.set(key, left);
    };
  }
}

export function tooMany(reason: string, msLeft: number): Fault {
  const retryAfter = String(Math.max(1, Math.ceil(msLeft / 1000)));
  return new Fault('overloaded', `${reason} Try again in ${retryAfter} s.`, { retryAfter });
}
