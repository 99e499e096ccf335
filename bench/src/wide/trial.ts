// Inputs that no workload has, each timed at its usual size and at ten times that.
import type { Penstock, Topology } from '@penstock/testing/standalone';

import { cpuTimes } from '../cpu.ts';
import { openPenstock } from '../harness.ts';
import { figure, median, sum } from '../statistics.ts';
import { Table } from '../table.ts';
import type { Action, Case } from './case.ts';
import { commandLine } from './command-line.ts';
import { recordCases } from './records.ts';
import { turnCases } from './turns.ts';

/** CPU time comes in hundredths of a second, so a quick action is repeated for this long. */
const MEASURE_MS = 1000;
const WARM_UP_MS = 500;
const MIN_REPEATS = 2;

/** `lists` is last, since its rows stay. */
const cases: Record<string, Case> = { ...turnCases, 'command-line': commandLine, ...recordCases };

const table = new Table({
  Case: 44,
  'Usual size': 18,
  'Wall ms': 7,
  'CPU ms': 7,
  '×10: wall ms': 12,
  '×10: CPU ms': 11,
  'Wall ratio': 10,
  'CPU ratio': 9,
});

interface Cost {
  wallMs: number;
  cpuMs: number;
}

export async function measureWide(topology: Topology, names: string[]): Promise<void> {
  const unknown = names.find((name) => !Object.hasOwn(cases, name));
  if (unknown)
    throw new Error(`No case is named ${unknown}. Choose of ${Object.keys(cases).join(', ')}.`);
  const penstock = await openPenstock({ topology });
  try {
    console.log(`\n${topology}\n${table.header}`);
    for (const [name, one] of Object.entries(cases)) {
      if (names.length > 0 && !names.includes(name)) continue;
      const usual = await costsOf(penstock, one, one.usual);
      const large = await costsOf(penstock, one, 10 * one.usual);
      for (const [action, { wallMs, cpuMs }] of usual) {
        const ten = large.get(action)!;
        const figures = [
          wallMs,
          cpuMs,
          ten.wallMs,
          ten.cpuMs,
          ten.wallMs / wallMs,
          ten.cpuMs / cpuMs,
        ];
        const size = `${one.usual.toLocaleString('en')} ${one.unit}`;
        console.log(
          table.row([`${name}: ${action}`, size, ...figures.map((value) => figure(value))]),
        );
      }
    }
  } finally {
    await penstock.close();
  }
}

async function costsOf(penstock: Penstock, one: Case, size: number): Promise<Map<string, Cost>> {
  const cleanUp = penstock.beginScope();
  const costs = new Map<string, Cost>();
  for (const [name, action] of Object.entries(await one.setUp(penstock, size))) {
    await repeat(action, WARM_UP_MS, 1);
    const before = childrenCpuMs();
    const wallTimes = await repeat(action, MEASURE_MS, MIN_REPEATS);
    const cpuMs = (childrenCpuMs() - before) / wallTimes.length;
    costs.set(name, { wallMs: median(wallTimes), cpuMs });
  }
  await cleanUp();
  return costs;
}

async function repeat(action: Action, forMs: number, atLeast: number): Promise<number[]> {
  const wallTimes: number[] = [];
  while (wallTimes.length < atLeast || sum(wallTimes) < forMs) {
    const start = performance.now();
    await action();
    wallTimes.push(performance.now() - start);
  }
  return wallTimes;
}

/** Of all that this process has started, ended or not. The client and the model are in this one. */
function childrenCpuMs(): number {
  const family = cpuTimes([{ name: 'bench', pid: process.pid }]);
  const { user, system } = process.cpuUsage();
  return sum([...family.values()]) - (user + system) / 1000;
}
