import assert from 'node:assert/strict';
import { readdirSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';

import type { Penstock } from '@penstock/testing/standalone';

import { descendants, proportionalSetSizeMb } from '../cpu.ts';
import { median } from '../statistics.ts';
import type { Drill } from './drill.ts';

const CLIENTS = 8;
const SAMPLES = 40;
const SAMPLE_EVERY_MS = 30_000;
const GROWTH_ALLOWED = 1.1;

const MEASURES = {
  megabytes: proportionalSetSizeMb,
  descriptors: (pid: number): number => readdirSync(`/proc/${pid}/fd`).length,
  processes: (): number => 1,
};

/** Twenty minutes of load. The last quarter may use a tenth more than the second, the first being warm-up. */
export async function soak({ penstock, traffic }: Drill): Promise<void> {
  const samples: number[][] = [];
  await traffic.during(CLIENTS, async () => {
    while (samples.length < SAMPLES) {
      await sleep(SAMPLE_EVERY_MS);
      samples.push(sample(penstock));
    }
  });

  const growths = Object.keys(MEASURES).map((name, column) => {
    const quarters = [0, 1, 2, 3].map((quarter) => {
      const within = samples.slice((quarter * SAMPLES) / 4, ((quarter + 1) * SAMPLES) / 4);
      return Math.round(median(within.map((row) => row[column]!)));
    });
    console.log(`${name}, by quarter: ${quarters.join(', ')}`);
    return quarters[3]! / quarters[1]!;
  });
  assert.ok(Math.max(...growths) <= GROWTH_ALLOWED, 'Something keeps growing.');
  assert.deepEqual(traffic.failures, [], 'Turns failed.');
}

function sample({ deployment }: Penstock): number[] {
  const pids = descendants([...deployment.services.values()]);
  return Object.values(MEASURES).map((measure) => pids.reduce((sum, pid) => sum + measure(pid), 0));
}
