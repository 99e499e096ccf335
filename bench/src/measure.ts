import { setTimeout as sleep } from 'node:timers/promises';

import { cpuTimes } from './cpu.ts';
import { applyLoad } from './load.ts';
import type { Target } from './targets/target.ts';
import type { Workload } from './workloads.ts';

/** Lets what a product does after answering, such as writing its audit, count towards its cost. */
const SETTLE_MS = 250;
const WARM_UP_SECONDS = 10;

export interface Plan {
  rounds: number;
  seconds: number;
  stopping: AbortSignal;
}

export interface Round {
  /** CPU time per turn, by process. */
  cpuMs: Map<string, number>;
  turnsPerSecond: number;
  firstTokenMs: number[];
}

/** The targets take turns within each round, so that a change in the machine's speed hits all. */
export async function measure(
  targets: Map<string, Target>,
  { plugins, pace }: Workload,
  { rounds, seconds, stopping }: Plan,
): Promise<Map<string, Round[]>> {
  const runs = [];
  for (const [name, target] of targets) {
    const endpoint = await target.prepare(plugins);
    const runRound = async (): Promise<Round> => {
      const before = cpuTimes(target.processes);
      const load = await applyLoad(endpoint, pace, seconds, stopping);
      await sleep(SETTLE_MS);
      const perTurn = [...cpuTimes(target.processes)].map(([label, ms]): [string, number] => [
        label,
        (ms - (before.get(label) ?? 0)) / load.firstTokenMs.length,
      ]);
      return { ...load, cpuMs: new Map(perTurn) };
    };
    // Unpaced, because a JIT compiler needs thousands of turns to reach a server's steady state.
    await applyLoad(endpoint, 'burst', WARM_UP_SECONDS, stopping);
    if (pace !== 'burst') await runRound();
    runs.push({ name, runRound, results: [] as Round[] });
  }

  for (let round = 0; round < rounds; round++) {
    for (const { runRound, results } of runs) results.push(await runRound());
  }
  return new Map(runs.map(({ name, results }) => [name, results]));
}
