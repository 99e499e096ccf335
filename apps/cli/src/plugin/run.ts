import { createInterface } from 'node:readline';

import { type Activity, Fault, type PluginEvent } from '@penstock/protocol';
import { StartupError } from '@penstock/settings';

import { runOnce } from '../lifetime.ts';
import { readDraft } from './drafts.ts';
import { TrialTurn } from './trial-turn.ts';
import { readTrial, type Trial } from './trial.ts';
import { explain, type Specimen, Workbench } from './workbench.ts';

export interface RunOptions {
  args?: string;
  message?: string;
  valves?: unknown;
  userValves?: unknown;
  user?: unknown;
  policy?: object;
  allow?: string[];
  answer?: unknown[];
  with?: string[];
  json?: boolean;
  stdin?: boolean;
}

interface Outcome {
  result: unknown;
  events: PluginEvent[];
  error: string | null;
}

type Call = (trial: () => Trial, onEvent?: (event: PluginEvent) => void) => Promise<Outcome>;

/** The result goes to standard output; events, prints and connections go to standard error. */
export function runPlugin(
  file: string,
  entry: string | undefined,
  options: RunOptions,
): Promise<never> {
  return runOnce(async (settings, lifetime) => {
    const { allow, answer: answers, policy: chosen, with: others = [] } = options;
    const policy = allow ? { ...chosen, egress: allow } : chosen;
    const given = { ...options, entry, answers, policy };
    const trial = readTrial(given);
    const [draft, ...siblings] = await Promise.all([file, ...others].map(readDraft));
    const workbench = await Workbench.open(settings, lifetime, (one) => console.error(told(one)));

    const loading = [
      workbench.load(draft!, trial),
      ...siblings.map((one) => workbench.load(one, { policy: trial.policy })),
    ];
    const call = caller(workbench, Promise.all(loading));
    if (options.stdin) {
      for await (const line of createInterface(process.stdin)) {
        const outcome = await call(() => readTrial({ ...given, ...parseLine(line) }));
        console.log(JSON.stringify(outcome));
      }
      return true;
    }
    const outcome = await call(() => trial, options.json ? undefined : printEvent);
    const { result, error } = outcome;
    if (options.json) console.log(JSON.stringify(outcome, null, 2));
    else if (error !== null) console.error(error);
    else console.log(typeof result === 'string' ? result : JSON.stringify(result, null, 2));
    return error === null;
  });
}

function caller(workbench: Workbench, loading: Promise<Specimen[]>): Call {
  // Each call reports a failure to load, and there may be none.
  loading.catch(() => {});
  return async (trial, onEvent) => {
    const events: PluginEvent[] = [];
    try {
      const specimens = await loading;
      const turn = new TrialTurn(workbench, specimens, trial(), (event) => {
        events.push(event);
        onEvent?.(event);
      });
      return { result: await turn.perform(), events, error: null };
    } catch (error) {
      return {
        result: null,
        events,
        error: error instanceof StartupError ? error.message : explain(error),
      };
    }
  };
}

function parseLine(line: string): object {
  try {
    return JSON.parse(line) as object;
  } catch (error) {
    throw new Fault('invalid_request', `The line is not JSON: ${(error as Error).message}`);
  }
}

function printEvent({ type, data }: PluginEvent): void {
  console.error(`[${type}] ${JSON.stringify(data ?? null)}`);
}

function told(activity: Activity): string {
  if (activity.type === 'output') return activity.text;
  if (activity.type === 'killed') return `[killed] It went over its limit of ${activity.limit}.`;
  const { host, port, allowed, grant } = activity;
  return `[connection] ${host}:${port} ${allowed ? 'was allowed' : `was denied: add --allow ${grant}`}`;
}
