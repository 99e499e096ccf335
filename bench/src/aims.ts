// What Penstock aims for, and whether a run reached it.
import type { Results, Round } from './measure.ts';
import { median, spread } from './statistics.ts';
import { Table } from './table.ts';
import type { WorkloadName } from './workloads.ts';

interface Aim {
  workload: WorkloadName;
  title: string;
  /** A figure for each round, or none if a target that it needs did not run. */
  figures(own: Round[], results: Results): number[];
  bound: '≤' | '≥';
  must: number;
  goal?: number;
}

type Measure = Pick<Aim, 'title' | 'figures' | 'bound'>;

const cpuOver = (peer: string): Measure => ({
  title: `CPU, as a multiple of ${peer}'s`,
  figures: (own, all) => all.get(peer)?.map(({ cpuMs }, at) => own[at]!.cpuMs / cpuMs) ?? [],
  bound: '≤',
});

const cpuUnder = (peer: string): Measure => ({
  title: `Turns per CPU second, × ${peer}'s`,
  figures: (own, all) =>
    cpuOver(peer)
      .figures(own, all)
      .map((ratio) => 1 / ratio),
  bound: '≥',
});

const atMost = (title: string, figure: (round: Round) => number): Measure => ({
  title,
  figures: (own) => own.map(figure),
  bound: '≤',
});

const AIMS: Aim[] = [
  { workload: 'filtered-paced', ...cpuOver('relay'), must: 4 },
  { workload: 'filtered-paced', ...cpuUnder('litellm'), must: 3, goal: 5 },
  { workload: 'filtered-paced', ...cpuUnder('open-webui'), must: 15, goal: 25 },
  { workload: 'filtered-burst', ...cpuUnder('litellm'), must: 6, goal: 15 },
  { workload: 'tool-paced', ...cpuUnder('open-webui'), must: 10, goal: 20 },
  { workload: 'plain-paced', ...cpuOver('portkey'), must: 1, goal: 0.5 },
  {
    workload: 'filtered-single',
    ...atMost('Added to the first token, p50 ms', ({ addedMs }) => addedMs.p50),
    must: 12,
    goal: 6,
  },
  {
    workload: 'streams',
    // A round in which a stream failed misses the aim, however quick the others were.
    ...atMost('Added to a chunk, p99 ms; none fails', ({ addedMs, failures }) =>
      failures.length > 0 ? Infinity : addedMs.p99,
    ),
    must: 50,
  },
];

const table = new Table({
  Workload: 15,
  Figure: 38,
  Topology: 8,
  Measured: 18,
  'Must reach': 14,
  Goal: 14,
});

export function reportAims(measured: Map<WorkloadName, Results>): string {
  const rows = AIMS.flatMap((aim) =>
    ['cluster', 'embedded'].flatMap((topology) => {
      const results = measured.get(aim.workload);
      const own = results?.get(topology);
      const figures = results && own ? aim.figures(own, results) : [];
      if (figures.length === 0) return [];
      const verdicts = [aim.must, aim.goal].map((limit) => verdict(figures, aim.bound, limit));
      return table.row([aim.workload, aim.title, topology, spread(figures), ...verdicts]);
    }),
  );
  return rows.length > 0 ? [table.header, ...rows].join('\n') : '';
}

function verdict(figures: number[], bound: Aim['bound'], limit?: number): string {
  if (limit === undefined) return '';
  const met = bound === '≤' ? median(figures) <= limit : median(figures) >= limit;
  return `${bound} ${limit}: ${met && figures.every(Number.isFinite) ? 'met' : 'missed'}`;
}
