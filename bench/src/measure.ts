import { setTimeout as sleep } from 'node:timers/promises';

import { cpuTimes, descendants, proportionalSetSizeMb } from './cpu.ts';
import { holdStreams, type Load, type Plan, takeTurns } from './load.ts';
import { percentile, sum } from './statistics.ts';
import type { Endpoint, Target } from './targets/target.ts';
import type { Plugins, Workload } from './workloads.ts';

/** Lets what a product does after answering, such as writing its audit, count towards its cost. */
const SETTLE_MS = 250;

export interface Schedule extends Plan {
  rounds: number;
  streams: number;
}

export interface Round extends Pick<Load, 'rate' | 'failures'> {
  /** CPU time per turn, in all and by process. */
  cpuMs: number;
  cpuMsOf: Map<string, number>;
  /** The wait for a first token or a chunk, and how much of it is over asking the model directly. */
  waitMs: Percentiles;
  addedMs: Percentiles;
  memoryMb: number;
}

type Percentiles = Record<'p50' | 'p99', number>;
/** The rounds of each target that ran a workload. */
export type Results = Map<string, Round[]>;

/** The plugins that each target was last warmed up with. */
const prepared = new Map<Target, { plugins: Plugins; endpoint: Endpoint }>();

/**
 * The targets take turns within each round, so that a change in the machine's speed hits all. The
 * first must be the model itself.
 */
export async function measure(
  targets: Map<string, Target>,
  workload: Workload,
  schedule: Schedule,
): Promise<Results> {
  const runs = [];
  for (const [name, target] of targets) {
    if (target.skips?.(workload)) continue;
    const endpoint = await prepare(target, workload.plugins, schedule);
    runs.push({ name, target, endpoint, rounds: [] as Round[] });
  }

  for (let count = 0; count < schedule.rounds; count++) {
    let direct: Percentiles | undefined;
    for (const { target, endpoint, rounds } of runs) {
      const round = await runRound(target, () =>
        workload.pace === 'streams'
          ? holdStreams(endpoint, schedule.streams, schedule)
          : takeTurns(endpoint, workload.pace, schedule),
      );
      const { p50, p99 } = round.waitMs;
      direct ??= round.waitMs;
      rounds.push({ ...round, addedMs: { p50: p50 - direct.p50, p99: p99 - direct.p99 } });
    }
  }
  return new Map(runs.map(({ name, rounds }) => [name, rounds]));
}

async function prepare(target: Target, plugins: Plugins, { stopping }: Plan): Promise<Endpoint> {
  const last = prepared.get(target);
  if (last?.plugins === plugins) return last.endpoint;
  const endpoint = await target.prepare(plugins);
  await takeTurns(endpoint, 'burst', { seconds: target.warmUpSeconds, stopping });
  prepared.set(target, { plugins, endpoint });
  return endpoint;
}

async function runRound(
  { processes }: Target,
  applyLoad: () => Promise<Load>,
): Promise<Omit<Round, 'addedMs'>> {
  const before = cpuTimes(processes);
  const { turns, rate, waitsMs, failures } = await applyLoad();
  await sleep(SETTLE_MS);
  const cpuMsOf = cpuTimes(processes);
  for (const [name, ms] of cpuMsOf) cpuMsOf.set(name, (ms - (before.get(name) ?? 0)) / turns);
  return {
    rate,
    failures,
    cpuMsOf,
    cpuMs: sum([...cpuMsOf.values()]),
    waitMs: { p50: percentile(waitsMs, 50), p99: percentile(waitsMs, 99) },
    memoryMb: sum(descendants(processes).map(proportionalSetSizeMb)),
  };
}
