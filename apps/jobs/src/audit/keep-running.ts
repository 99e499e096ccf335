import { setTimeout as sleep } from 'node:timers/promises';

import { log } from '@penstock/logging';

export const IDLE_MS = 1000;

/** Repeats `step`, which resolves to the pause that it wants, until `stopping`. It outlives errors. */
export async function keepRunning(
  what: string,
  step: () => Promise<number>,
  stopping: AbortSignal,
): Promise<void> {
  let lastComplaint: string | undefined;
  while (!stopping.aborted) {
    let pause = IDLE_MS;
    try {
      pause = await step();
      lastComplaint = undefined;
    } catch (error) {
      if (lastComplaint !== String(error)) log.error({ reason: String(error) }, `${what} failed`);
      lastComplaint = String(error);
    }
    await sleep(pause, null, { signal: stopping }).catch(() => {});
  }
}
