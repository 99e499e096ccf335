import type { Round } from './measure.ts';

const COLUMNS = ['Workload', 'Target', 'CPU ms/turn', '× relay', 'Turns/s', 'First token ms'];
const WIDTHS = [14, 24, 20, 18, 20, 20];

/** The report is a Markdown table, printed a workload at a time. */
export const HEADER = [row(COLUMNS), row(WIDTHS.map((width) => '-'.repeat(width)))].join('\n');

export function report(
  workload: string,
  results: Map<string, Round[]>,
  byProcess: boolean,
): string {
  const floor = results.get('relay')?.map(totalCpu) ?? [];
  const rows = [...results].flatMap(([target, rounds]) => [
    [
      workload,
      target,
      spread(rounds.map(totalCpu)),
      spread(rounds.map((round, index) => totalCpu(round) / (floor[index] ?? NaN))),
      spread(rounds.map(({ turnsPerSecond }) => turnsPerSecond)),
      spread(rounds.map(({ firstTokenMs }) => median(firstTokenMs))),
    ],
    ...(byProcess ? processRows(rounds) : []),
  ]);
  return rows.map(row).join('\n');
}

function processRows(rounds: Round[]): string[][] {
  const labels = new Set(rounds.flatMap(({ cpuMs }) => [...cpuMs.keys()]));
  if (labels.size === 1) return [];
  return [...labels].map((label) => [
    '',
    `· ${label}`,
    spread(rounds.map(({ cpuMs }) => cpuMs.get(label) ?? 0)),
  ]);
}

function totalCpu({ cpuMs }: Round): number {
  return [...cpuMs.values()].reduce((sum, ms) => sum + ms, 0);
}

export function median(values: number[]): number {
  const sorted = values.toSorted((a, b) => a - b);
  const middle = (sorted.length - 1) / 2;
  return ((sorted[Math.floor(middle)] ?? NaN) + (sorted[Math.ceil(middle)] ?? NaN)) / 2;
}

/** The median, then the lowest and the highest. */
function spread(values: number[]): string {
  const middle = median(values);
  const show = (value: number): string => value.toFixed(middle < 1 ? 2 : middle < 100 ? 1 : 0);
  return `${show(middle)} (${show(Math.min(...values))}–${show(Math.max(...values))})`;
}

function row(cells: string[]): string {
  return `| ${WIDTHS.map((width, index) => (cells[index] ?? '').padEnd(width)).join(' | ')} |`;
}
