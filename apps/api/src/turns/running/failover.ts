import { setTimeout as sleep } from 'node:timers/promises';

import { Fault, type FaultData } from '@penstock/protocol';
import type { Settings } from '@penstock/settings';

import type { ProviderTarget, Route } from '../../models/index.ts';

const FIRST_PAUSE_MS = 250;
/** Statuses that blame the request, which another connection would refuse as well. */
const BAD_REQUESTS = new Set([400, 413, 422]);

export type RetryLimits = Pick<
  Settings,
  'PENSTOCK_PROVIDER_RETRIES' | 'PENSTOCK_PROVIDER_RETRY_SECONDS'
>;

interface Attempts {
  call(route: Route): Promise<void>;
  /** Once any of an answer has been passed on, its failure is final. */
  hasBegun(): boolean;
}

/**
 * Calls each connection that offers the model until one answers. Those whose trouble may pass are
 * called again, in rounds, when they have had the pause that they asked for.
 */
export async function withFailover(
  target: ProviderTarget,
  attempts: Attempts,
  limits: RetryLimits,
): Promise<void> {
  let failure: Fault | undefined;
  const due = new Map<Route, number>();
  const succeeds = async (route: Route, round: number): Promise<boolean> => {
    due.delete(route);
    try {
      await attempts.call(route);
      return true;
    } catch (error) {
      failure = Fault.from(error);
      if (attempts.hasBegun() || !isTheProviders(failure.data)) throw failure;
      const asked = askedPauseMs(failure.data);
      if (asked !== undefined) target.rests.begin(route, asked);
      const pause = asked ?? FIRST_PAUSE_MS * 2 ** round * (1 + Math.random());
      if (failure.data.transient) due.set(route, performance.now() + pause);
      return false;
    }
  };

  const isRested = !target.rests.has(target);
  if (isRested && (await succeeds(target, 0))) return;
  const untried = [...(isRested ? [] : [target]), ...(await target.alternatives())];
  for (const route of target.rests.restedFirst(untried)) if (await succeeds(route, 0)) return;

  const deadline = performance.now() + limits.PENSTOCK_PROVIDER_RETRY_SECONDS * 1000;
  for (let round = 1; round <= limits.PENSTOCK_PROVIDER_RETRIES; round++) {
    for (const [route, time] of [...due].toSorted(([, a], [, b]) => a - b)) {
      if (time > deadline) break;
      await sleep(Math.max(time - performance.now(), 0));
      if (await succeeds(route, round)) return;
    }
  }
  throw failure;
}

function isTheProviders({ code, status }: FaultData): boolean {
  return (code === 'provider_error' || code === 'timeout') && !BAD_REQUESTS.has(status ?? 0);
}

/** `Retry-After` is a number of seconds, or a date. */
function askedPauseMs({ retryAfter = '' }: FaultData): number | undefined {
  const ms = /^\d+$/.test(retryAfter)
    ? Number(retryAfter) * 1000
    : Date.parse(retryAfter) - Date.now();
  return Number.isNaN(ms) ? undefined : Math.max(ms, 0);
}
