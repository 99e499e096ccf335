import { availableParallelism, cpus, loadavg } from 'node:os';

import type { Topology } from '@penstock/testing/standalone';
import { Command, InvalidArgumentError, Option } from 'commander';

import { reportAims } from './aims.ts';
import { measureAuditSearch } from './audit-search.ts';
import { measureIsolation } from './isolation.ts';
import { measureKnowledgeSearch } from './knowledge-search.ts';
import { measure, type Results } from './measure.ts';
import { reportStreams, reportTurns, TURNS_HEADER } from './report.ts';
import { startScriptServer } from './script-server.ts';
import { peers, type TargetName, targets } from './targets/index.ts';
import type { Target } from './targets/target.ts';
import { checkMcpClient } from './tool-servers/conformance.ts';
import { measureSpecs } from './tool-servers/specs.ts';
import { measureWide } from './wide/trial.ts';
import { type WorkloadName, workloads } from './workloads.ts';

interface Options {
  workload: WorkloadName[];
  target: TargetName[];
  peers: boolean;
  rounds: number;
  seconds: number;
  streams: number;
  processes: boolean;
  trial?: keyof typeof trials;
}

const isTopology = (name: TargetName): name is Topology =>
  name === 'embedded' || name === 'cluster';

/** What can be run instead of the workloads. */
const trials = {
  async isolation(names: TargetName[]): Promise<void> {
    for (const name of names.filter(isTopology)) await measureIsolation(name);
  },
  async 'knowledge-search'(names: TargetName[]): Promise<void> {
    for (const name of names.filter(isTopology)) await measureKnowledgeSearch(name);
  },
  async wide(names: TargetName[], cases: string[]): Promise<void> {
    for (const name of names.filter(isTopology)) await measureWide(name, cases);
  },
  specs: (_: TargetName[], files: string[]) => measureSpecs(files),
  'mcp-client': (_: TargetName[], scenarios: string[]) => checkMcpClient(scenarios),
  'audit-search': measureAuditSearch,
};

function someOf(flags: string, description: string, choices: object): Option {
  const names = Object.keys(choices);
  return new Option(flags, description).choices(names).default(names, 'all');
}

function upTo(most: number): (text: string) => number {
  return (text) => {
    if (/^[1-9]\d*$/.test(text) && Number(text) <= most) return Number(text);
    throw new InvalidArgumentError(`Expected a whole number from 1 to ${most}.`);
  };
}

const command = new Command('npm run bench --')
  .description('Measures the CPU time of a chat turn, beside a bare relay.')
  .argument('[inputs...]', "a trial's cases, spec files or scenarios")
  .addOption(someOf('-w, --workload <names...>', 'what to run', workloads))
  .addOption(
    someOf('-t, --target <names...>', 'what to measure beside the relay', targets).default(
      ['embedded', 'cluster'],
      'both topologies',
    ),
  )
  .option('--peers', `also measure ${Object.keys(peers).join(', ')}`, false)
  .option('-r, --rounds <count>', 'measured rounds, after a warm-up', upTo(99), 3)
  .option('-s, --seconds <count>', 'how long each client keeps asking in a round', upTo(99), 6)
  .option('--streams <count>', 'how many the workload `streams` holds open', upTo(4000), 1000)
  .option('-p, --processes', 'show the CPU time of each process', false)
  .addOption(new Option('--trial <name>', 'run this instead').choices(Object.keys(trials)));
const options = command.parse().opts<Options>();
if (process.platform !== 'linux') command.error('The benchmark reads /proc, so it needs Linux.');

const stopping = new AbortController();
const stop = (): void => stopping.abort('Stopped.');
process.on('SIGINT', stop).on('SIGTERM', stop);

const machine = `${availableParallelism()} × ${cpus()[0]?.model}, Node ${process.version}`;
console.log(`${machine}, load average ${loadavg()[0]}`);
if (options.trial) {
  await trials[options.trial](options.target, command.args);
  process.exit();
}
console.log(`Median (lowest–highest) of ${options.rounds} × ${options.seconds} s`);

const model = await startScriptServer('model');
const running = new Map<string, Target>();
try {
  const others = options.peers ? (Object.keys(peers) as TargetName[]) : [];
  for (const name of new Set<TargetName>(['direct', 'relay', ...options.target, ...others])) {
    const target = await targets[name](model.url);
    running.set(name, target);
    if (target.version) console.log(`${name} ${target.version}`);
  }
  const schedule = { ...options, stopping: stopping.signal };
  const measured = new Map<WorkloadName, Results>();
  if (options.workload.some((name) => name !== 'streams')) console.log(TURNS_HEADER);
  for (const name of options.workload) {
    const results = await measure(running, workloads[name], schedule);
    measured.set(name, results);
    if (name !== 'streams') console.log(reportTurns(name, results, options.processes));
  }
  const streams = measured.get('streams');
  if (streams) console.log(reportStreams(options.streams, streams, options.processes));
  console.log(reportAims(measured));
} catch (error) {
  console.error(stopping.signal.reason ?? error);
  process.exitCode = 1;
} finally {
  stop();
  await Promise.all([
    model.daemon.stop(),
    ...[...running.values()].map((target) => target.close()),
  ]);
}
