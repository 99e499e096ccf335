import { Injectable } from '@nestjs/common';
import { Fault } from '@penstock/protocol';
import { LRUCache } from 'lru-cache';

const MAX_FAILURES = 15;
const WINDOW_SECONDS = 180;

/** Slows password guessing, by account and client address. Each replica counts for itself. */
@Injectable()
export class SignInThrottle {
  private readonly failures = new LRUCache<string, number>({
    max: 100_000,
    ttl: WINDOW_SECONDS * 1000,
    noUpdateTTL: true,
  });

  /** The refusal that this attempt has earned, if any. */
  refusal(email: string, ip: string): Fault | undefined {
    const key = `${ip} ${email}`;
    if ((this.failures.get(key) ?? 0) < MAX_FAILURES) return undefined;
    const retryAfter = String(Math.ceil(this.failures.getRemainingTTL(key) / 1000));
    const message = `Too many failed sign-ins. Try again in ${retryAfter} seconds.`;
    return new Fault('overloaded', message, { retryAfter });
  }

  countFailure(email: string, ip: string): void {
    const key = `${ip} ${email}`;
    this.failures.set(key, (this.failures.get(key) ?? 0) + 1);
  }
}
