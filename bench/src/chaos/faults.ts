import assert from 'node:assert/strict';
import { setTimeout as sleep } from 'node:timers/promises';

import type { Part } from '@penstock/testing/standalone';

import type { Drill } from './drill.ts';

const CLIENTS = 16;
const LEAVING_ROTATION_MS = 1500;

export interface Faults {
  /** Every part, where this names none. */
  parts?: Part[];
  downMs: number;
  recoveryMs: number;
}

/** Kills one part after another under load. PostgreSQL and Redis are restarted instead. */
export function killInTurn({ penstock, traffic }: Drill, faults: Faults): Promise<void> {
  const { services, servers } = penstock.deployment;
  const { parts = [...services.keys(), ...servers.keys()] as Part[], downMs, recoveryMs } = faults;
  return traffic.during(CLIENTS, async () => {
    for (const part of parts) {
      const failedBefore = traffic.failures.length;
      await sleep(downMs);
      await (part === 'postgres' || part === 'redis' ? penstock.stop(part) : penstock.kill(part));
      await sleep(downMs);

      const ended = performance.now();
      const elapsed = (): number => Math.round(performance.now() - ended);
      await penstock.start(part);
      while (!(await traffic.isWhole()) && elapsed() < recoveryMs) await sleep(100);
      assert.ok(elapsed() < recoveryMs, `${part}: no service after ${elapsed()} ms.`);
      const failed = traffic.failures.length - failedBefore;
      console.log(
        `${part}: whole again ${elapsed()} ms after it was started; ${failed} turns failed`,
      );
    }
  });
}

/** As Kubernetes does it: a replica leaves the load balancer, and then gets SIGTERM. */
export async function restartInTurn({ penstock, traffic }: Drill, only?: Part[]): Promise<void> {
  const parts = only ?? ([...penstock.deployment.services.keys()] as Part[]);
  const [first, second] = traffic.replicas;
  const replicas: Partial<Record<Part, typeof first>> = { api: first, 'api-2': second };
  const failedBefore = traffic.failures.length;
  await traffic.during(CLIENTS, async () => {
    for (const part of parts) {
      const replica = replicas[part];
      if (replica) traffic.replicas.delete(replica);
      await sleep(replica ? LEAVING_ROTATION_MS : 0);
      await penstock.restart(part);
      if (replica) traffic.replicas.add(replica);
    }
  });
  assert.deepEqual(traffic.failures.slice(failedBefore), [], 'A rolling restart failed turns.');
  console.log(`Restarted ${parts.join(', ')} under load, and no turn failed`);
}
