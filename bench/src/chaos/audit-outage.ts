import assert from 'node:assert/strict';
import { setTimeout as sleep } from 'node:timers/promises';

import type { Drill } from './drill.ts';

const TURNS = 20_000;
const CLIENTS = 32;
const OUTAGE_MS = 60_000;
const DEADLINE_MS = 30 * 60_000;

/** The receiver is away for a minute, while the API and `jobs` are each killed twice. */
export async function loseReceiver({ penstock, traffic, siem }: Drill): Promise<void> {
  const signal = AbortSignal.timeout(DEADLINE_MS);
  const reach = async (share: number): Promise<void> => {
    while (traffic.answered < TURNS * share) await sleep(50, null, { signal });
  };
  const kill = async (): Promise<void> => {
    const victims = ['jobs', 'api', 'jobs', 'api'] as const;
    for (const [index, part] of victims.entries()) {
      await reach((index + 1) / (victims.length + 1));
      await penstock.kill(part);
      await penstock.start();
    }
  };
  await traffic.during(CLIENTS, () =>
    Promise.all([reach(0.1).then(() => siem.receiver.goAway(OUTAGE_MS)), kill(), reach(1)]),
  );

  await penstock.stop('postgres');
  const invocations = penstock.witness.heard.length;
  assert.ok(!(await traffic.askEachKind()).includes(true), 'A turn was answered with no database.');
  assert.equal(penstock.witness.heard.length, invocations, 'A plugin ran with no database.');
  console.log('With PostgreSQL down, no plugin ran');
  await penstock.start();
}
