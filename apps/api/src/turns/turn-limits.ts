import { Inject, Injectable } from '@nestjs/common';
import { AuditLog } from '@penstock/audit';
import { SETTINGS, type Settings } from '@penstock/settings';

import { actorOf, type Caller, type RequestHead } from '../identity/caller.ts';
import { Counters, type Release, tooMany } from '../limits/counters.ts';

interface Allowance {
  of: 'key' | 'user';
  id: string;
  turnsPerMinute?: number | null;
  concurrentTurns?: number | null;
}

/** How often, and how many at once, a user and a key may start turns. */
@Injectable()
export class TurnLimits {
  constructor(
    @Inject(SETTINGS) private readonly settings: Settings,
    private readonly counters: Counters,
    private readonly audit: AuditLog,
  ) {}

  /** A slot is held until `turn` ends, which for a saved chat may be after its caller has left. */
  within(http: RequestHead, turn: () => Promise<void>): Promise<void> {
    const allowances = this.allowancesOf(http.caller!);
    return allowances.length === 0 ? turn() : this.enforce(allowances, http, turn);
  }

  private allowancesOf({ id, key }: Caller): Allowance[] {
    const user: Allowance = {
      of: 'user',
      id,
      turnsPerMinute: this.settings.PENSTOCK_USER_TURNS_PER_MINUTE,
      concurrentTurns: this.settings.PENSTOCK_USER_CONCURRENT_TURNS,
    };
    // The user's come first, or one who is over them could use up a key that others share.
    const all: Allowance[] = key ? [user, { ...key, of: 'key' }] : [user];
    return all.filter(({ turnsPerMinute, concurrentTurns }) => turnsPerMinute ?? concurrentTurns);
  }

  private async enforce(
    allowances: Allowance[],
    http: RequestHead,
    turn: () => Promise<void>,
  ): Promise<void> {
    const releases: Release[] = [];
    try {
      for (const { of, id, concurrentTurns: most } of allowances) {
        if (!most) continue;
        const release = await this.counters.hold(`running:${id}`, most);
        releases.push(release ?? (await this.refuse(http, of, 'concurrent_turns', most, 0)));
      }
      for (const { of, id, turnsPerMinute: most } of allowances) {
        if (!most) continue;
        const { count, msLeft } = await this.counters.add(`started:${id}`, 60);
        if (count > most) await this.refuse(http, of, 'turns_per_minute', most, msLeft);
      }
      await turn();
    } finally {
      for (const release of releases) release();
    }
  }

  private async refuse(
    http: RequestHead,
    of: Allowance['of'],
    limit: 'concurrent_turns' | 'turns_per_minute',
    most: number,
    msLeft: number,
  ): Promise<never> {
    const actor = actorOf(http.caller!, http);
    await this.audit.record(
      { action: 'limit.refuse', actor, detail: { of, limit, most } },
      'denied',
    );
    throw tooMany(`This ${of} is at the limit of ${most} ${limit.replaceAll('_', ' ')}.`, msLeft);
  }
}
