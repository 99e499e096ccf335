import type { ClientSession } from '@penstock/bus';
import {
  type ChatRequest,
  chatRequest,
  type Chunk,
  compiled,
  Fault,
  filterService,
  type HookName,
  type HookRun,
  type JsonObject,
  type PluginEvent,
  type Transcript,
  transcript,
} from '@penstock/protocol';
import type { Filters } from '@penstock/turn';
import type { z } from 'zod';

import type { Performer } from '../planning/planner.ts';
import type { Ledger, Run } from './ledger.ts';
import { filterFault } from './plugin-faults.ts';
import type { Sessions } from './sessions.ts';
import { filterSteps } from './steps.ts';

type FilterSession = ClientSession<typeof filterService>;
type Send<Value> = (session: FilterSession, input: Value) => Promise<Result<Value>>;
type Result<Value> = { output?: Value; runs: HookRun[] };

/** Neighbours in the chain that share a pool, and so one worker and one message. */
interface Segment {
  filters: Performer[];
  session: FilterSession;
  /** A stream hook has one audit record for the whole turn. */
  streamRuns?: Run[];
}

/** One turn's filters, on their workers. */
export class FilterChain implements Filters {
  readonly outlets: Filters['outlets'];
  readonly stream?: (chunks: Chunk[]) => Promise<Chunk[]>;
  private readonly segments: Segment[];
  private listener?: (event: PluginEvent) => void;

  constructor(
    filters: Performer[],
    sessions: Sessions,
    private readonly ledger: Ledger,
    private readonly abort: (reason: Fault) => void,
  ) {
    const outlets = having('outlet', filters).map(({ plugin }) => plugin);
    const holds = outlets.some(
      (one) => one.description.outletEdits && one.policy.outlet === 'hold',
    );
    this.outlets = holds ? 'hold' : outlets.length > 0 ? 'after' : 'none';
    if (having('stream', filters).length > 0) {
      this.stream = (chunks) =>
        this.run('stream', chunks, (session, input) => session.call('stream', input));
    }
    this.segments = byPool(filters).map((neighbours) => this.connect(neighbours, sessions));
  }

  onEvent(listener: (event: PluginEvent) => void): void {
    this.listener = listener;
  }

  inlet(request: ChatRequest): Promise<ChatRequest> {
    return this.hook('inlet', request, chatRequest);
  }

  request(request: ChatRequest): Promise<ChatRequest> {
    return this.hook('request', request, chatRequest);
  }

  outlet(given: Transcript): Promise<Transcript> {
    return this.hook('outlet', given, transcript);
  }

  private connect(filters: Performer[], sessions: Sessions): Segment {
    const onEvent = (event: PluginEvent): void => this.listener?.(event);
    const session = sessions.withPlugins(filterService, filters, { onEvent });
    // Without this, the model would go on answering for an outlet that can no longer run.
    session.onEnd((reason) => {
      for (const hook of ['stream', 'outlet'] as const) {
        const needed = having(hook, filters).find(blocks);
        if (needed && reason.code !== 'cancelled') {
          this.abort(filterFault(needed.plugin.id, hook, reason.data));
        }
      }
    });
    return { filters, session };
  }

  private async hook<Body extends JsonObject>(
    hook: HookName,
    input: Body,
    shape: z.ZodType<Body>,
  ): Promise<Body> {
    const output = await this.run<JsonObject>(hook, input, (session, body) =>
      session.call('hook', { hook, body }),
    );
    return output === input ? input : compiled(shape).parse(output);
  }

  private async run<Value>(hook: HookName, input: Value, send: Send<Value>): Promise<Value> {
    let value = input;
    for (const segment of this.segments) {
      const filters = having(hook, segment.filters);
      if (filters.length === 0) continue;
      const records = await this.records(segment, hook);
      const result = await send(segment.session, value).catch((error: unknown) =>
        unreached(filters, value, Fault.from(error)),
      );

      records.forEach((record, position) => {
        const run = result.runs[position];
        if (run) record.tally(run.ms, run.fault);
        else record.skip();
      });
      const last = result.runs.at(-1)!;
      if (result.output === undefined) throw filterFault(last.plugin, hook, last.fault!);
      value = result.output;
    }
    return value;
  }

  private async records(segment: Segment, hook: HookName): Promise<Run[]> {
    if (hook !== 'stream') return this.ledger.begin(filterSteps(segment.filters, hook));
    return (segment.streamRuns ??= await this.ledger.begin(filterSteps(segment.filters, hook)));
  }
}

/** The worker gave no answer, which counts as a fault of each filter that it was to run. */
function unreached<Value>(filters: Performer[], input: Value, { data }: Fault): Result<Value> {
  const runs = filters.map(({ plugin }) => ({ plugin: plugin.id, ms: 0, fault: data }));
  const goesOn = data.code !== 'cancelled' && !filters.some(blocks);
  return { runs, output: goesOn ? input : undefined };
}

function having(hook: HookName, filters: Performer[]): Performer[] {
  return filters.filter(({ hooks }) => hooks.includes(hook));
}

function blocks({ plugin }: Performer): boolean {
  return plugin.policy.on_error === 'block';
}

function byPool(filters: Performer[]): Performer[][] {
  const segments: Performer[][] = [];
  for (const filter of filters) {
    const last = segments.at(-1);
    if (last?.[0]!.plugin.policy.pool === filter.plugin.policy.pool) last.push(filter);
    else segments.push([filter]);
  }
  return segments;
}
