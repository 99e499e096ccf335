import type { Results, Round } from './measure.ts';
import { spread, sum } from './statistics.ts';
import { Table } from './table.ts';

const turnsTable = new Table({
  Workload: 15,
  Target: 24,
  'CPU ms/turn': 18,
  '× relay': 16,
  'Turns/s': 18,
  'Added p50 ms': 20,
  'Added p99 ms': 20,
  'Memory MB': 16,
});

const streamsTable = new Table({
  Streams: 7,
  Target: 24,
  'CPU ms/stream': 18,
  Failed: 6,
  'Chunks/s': 20,
  'Delay p50 ms': 18,
  'Delay p99 ms': 18,
  'Added p99 ms': 18,
  'Memory MB': 16,
});

type Figure = (round: Round, index: number) => number;

export const TURNS_HEADER = turnsTable.header;

export function reportTurns(workload: string, results: Results, byProcess: boolean): string {
  const floor = results.get('relay') ?? [];
  const rows = [...results].flatMap(([target, rounds]) => {
    if (target === 'direct') return [];
    const figures: Figure[] = [
      ({ cpuMs }) => cpuMs,
      ({ cpuMs }, index) => cpuMs / floor[index]!.cpuMs,
      ({ rate }) => rate,
      ({ addedMs }) => addedMs.p50,
      ({ addedMs }) => addedMs.p99,
      ({ memoryMb }) => memoryMb,
    ];
    const cells = figures.map((figure) => spread(rounds.map(figure)));
    return [[workload, target, ...cells], ...(byProcess ? processRows(rounds) : [])];
  });
  return rows.map((cells) => turnsTable.row(cells)).join('\n');
}

export function reportStreams(count: number, results: Results, byProcess: boolean): string {
  const rows = [...results].flatMap(([target, rounds]) => {
    const show = (figure: Figure): string => spread(rounds.map(figure));
    const showOwn = (figure: Figure): string => (target === 'direct' ? '' : show(figure));
    const cells = [
      showOwn(({ cpuMs }) => cpuMs),
      String(sum(rounds.map(({ failures }) => failures.length))),
      show(({ rate }) => rate),
      show(({ waitMs }) => waitMs.p50),
      show(({ waitMs }) => waitMs.p99),
      showOwn(({ addedMs }) => addedMs.p99),
      showOwn(({ memoryMb }) => memoryMb),
    ];
    return [[String(count), target, ...cells], ...(byProcess ? processRows(rounds) : [])];
  });
  const reasons = [...results].flatMap(([target, rounds]) => {
    const first = rounds.flatMap(({ failures }) => failures).slice(0, 1);
    return first.map((failure) => `\nThe first failure of ${target}: ${String(failure)}`);
  });
  return [streamsTable.header, ...rows.map((row) => streamsTable.row(row)), ...reasons].join('\n');
}

function processRows(rounds: Round[]): string[][] {
  const labels = new Set(rounds.flatMap(({ cpuMsOf }) => [...cpuMsOf.keys()]));
  if (labels.size === 1) return [];
  return [...labels].map((label) => [
    '',
    `· ${label}`,
    spread(rounds.map(({ cpuMsOf }) => cpuMsOf.get(label) ?? 0)),
  ]);
}
