import { Injectable } from '@nestjs/common';
import type { Fault } from '@penstock/protocol';

import { Counters, tooMany } from '../limits/counters.ts';
import { hashToken } from './tokens.ts';

const MAX_FAILURES = 15;
const WINDOW_SECONDS = 180;

/** Slows password guessing, by account and client address. Each method gives the refusal earned. */
@Injectable()
export class SignInThrottle {
  constructor(private readonly counters: Counters) {}

  async refusal(email: string, ip: string): Promise<Fault | undefined> {
    const { count, msLeft } = await this.counters.peek(keyOf(email, ip));
    return count >= MAX_FAILURES ? throttled(msLeft) : undefined;
  }

  async countFailure(email: string, ip: string): Promise<Fault | undefined> {
    const { count, msLeft } = await this.counters.add(keyOf(email, ip), WINDOW_SECONDS);
    return count > MAX_FAILURES ? throttled(msLeft) : undefined;
  }
}

function keyOf(email: string, ip: string): string {
  return `sign-in:${hashToken(`${ip} ${email}`)}`;
}

function throttled(msLeft: number): Fault {
  return tooMany('Too many failed sign-ins.', msLeft);
}
