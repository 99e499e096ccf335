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
  pack,
  type PackedChunk,
  type PluginEvent,
  type Transcript,
  transcript,
  unpack,
} from '@penstock/protocol';
import type { Filters } from '@penstock/turn';
import type { z } from 'zod';

import type { RemoteFilter } from '../../pipelines/remote-filters.ts';
import type { Performer, PlannedFilter } from '../planning/performers.ts';
import type { FilterChanges } from './filter-changes.ts';
import type { Ledger, Run } from './ledger.ts';
import { filterFault } from './plugin-faults.ts';
import { runRemoteHook } from './remote-hooks.ts';
import type { Sessions } from './sessions.ts';
import { filterSteps, having, holders } from './steps.ts';

type Send<Value> = (segment: Segment, input: Value) => Promise<Result<Value>>;
type Result<Value> = { output?: Value; runs: HookRun[] };

/** Neighbours that share a pool, and so one worker and one message; or one remote filter. */
interface Segment {
  filters: PlannedFilter[];
  hook(hook: HookName, body: JsonObject): Promise<Result<JsonObject>>;
  stream?(chunks: PackedChunk[]): Promise<Result<PackedChunk[]>>;
  /** A stream hook has one audit record for the whole turn. */
  streaming?: Pass;
}

/** Those of a segment's filters that have a hook, and their audit records. */
interface Pass {
  hook: HookName;
  filters: PlannedFilter[];
  records: Run[];
}

const sendChunks: Send<PackedChunk[]> = (segment, chunks) => segment.stream!(chunks);
const unpackAll = (chunks: PackedChunk[]): Chunk[] => chunks.map(unpack);

export interface FilterChainParts {
  sessions: Sessions;
  ledger: Ledger;
  abort: (reason: Fault) => void;
  /** The filters of the model that a request names. */
  filtersFor: (request: ChatRequest) => Promise<PlannedFilter[]>;
  /** With this, each filter gets a message of its own, so that what it returns is seen here. */
  changes?: FilterChanges;
}

/** One turn's filters, on their workers. */
export class FilterChain implements Filters {
  readonly filters: PlannedFilter[] = [];
  outlets: Filters['outlets'] = 'none';
  stream?: (chunks: Chunk[]) => Promise<Chunk[]>;
  private readonly segments: Segment[] = [];
  private listener?: Parameters<Filters['onEvent']>[0];
  /** The hook that is running, unless only stream hooks are. */
  private busyWith?: HookName;
  private requests = 0;

  constructor(
    filters: PlannedFilter[],
    private readonly parts: FilterChainParts,
  ) {
    this.add(filters);
  }

  onEvent(listener: Parameters<Filters['onEvent']>[0]): void {
    this.listener = listener;
  }

  /** An inlet that names another model is no way round that model's filters: they join the chain. */
  async inlet(request: ChatRequest, segments = this.segments): Promise<ChatRequest> {
    const filtered = await this.hook('inlet', request, chatRequest, segments);
    if (filtered.model === request.model) return filtered;
    const running = new Set(this.filters.map(identityOf));
    const theirs = await this.parts.filtersFor(filtered);
    return this.inlet(filtered, this.add(theirs.filter((one) => !running.has(identityOf(one)))));
  }

  request(request: ChatRequest): Promise<ChatRequest> {
    this.requests++;
    return this.hook('request', request, chatRequest);
  }

  outlet(given: Transcript): Promise<Transcript> {
    return this.hook('outlet', given, transcript);
  }

  private add(filters: PlannedFilter[]): Segment[] {
    this.filters.push(...filters);
    const hasOutlets = having('outlet', this.filters).length > 0;
    this.outlets = holders(this.filters).length > 0 ? 'hold' : hasOutlets ? 'after' : 'none';
    this.parts.sessions.scope.root.isHeld ||= this.outlets === 'hold';
    if (having('stream', filters).length > 0) {
      this.stream = (chunks) => this.run('stream', chunks.map(pack), sendChunks).then(unpackAll);
    }
    const groups = this.parts.changes ? filters.flatMap((one) => byPool([one])) : byPool(filters);
    const added = groups.map((group) =>
      Array.isArray(group) ? this.connect(group) : this.reach(group),
    );
    this.segments.push(...added);
    return added;
  }

  private connect(filters: Performer[]): Segment {
    const { sessions, abort } = this.parts;
    const onEvent = (event: PluginEvent): void => this.listener?.(event, this.busyWith ?? 'stream');
    const session = sessions.withPlugins(filterService, filters, { onEvent });
    // Without this, the model would go on answering for an outlet that can no longer run.
    session.onEnd((reason) => {
      for (const hook of ['stream', 'outlet'] as const) {
        const needed = having(hook, filters).find(blocks);
        if (needed && reason.code !== 'cancelled') {
          abort(filterFault(needed.plugin.id, hook, reason.data));
        }
      }
    });
    return {
      filters,
      hook: (hook, body) => session.call('hook', { hook, body }),
      stream: (chunks) => session.call('stream', chunks),
    };
  }

  private reach(filter: RemoteFilter): Segment {
    const hook: Segment['hook'] = async (name, body) => {
      const start = performance.now();
      const output = await runRemoteHook(filter, name, body, this.parts.sessions);
      return { output, runs: [{ plugin: filter.plugin.id, ms: performance.now() - start }] };
    };
    return { filters: [filter], hook };
  }

  private async hook<Body extends JsonObject>(
    hook: HookName,
    input: Body,
    shape: z.ZodType<Body>,
    segments = this.segments,
  ): Promise<Body> {
    this.busyWith = hook;
    const send: Send<JsonObject> = (segment, body) => segment.hook(hook, body);
    const output = await this.run<JsonObject>(hook, input, send, segments);
    this.busyWith = undefined;
    return output === input ? input : compiled(shape).parse(output);
  }

  private async run<Value>(
    hook: HookName,
    input: Value,
    send: Send<Value>,
    segments = this.segments,
  ): Promise<Value> {
    let value = input;
    for (const segment of segments) {
      const pass =
        (hook === 'stream' && segment.streaming) || (await this.begin(segment, hook, value));
      if (pass.filters.length === 0) continue;
      const start = performance.now();
      let result: Result<Value>;
      try {
        result = await send(segment, value);
      } catch (error) {
        result = unreached(pass.filters, value, Fault.from(error), performance.now() - start);
      }
      value = this.finish(pass, value, result);
    }
    return value;
  }

  private async begin(segment: Segment, hook: HookName, input: unknown): Promise<Pass> {
    const { ledger, sessions } = this.parts;
    const filters = having(hook, segment.filters);
    const given = hook !== 'stream' && filters.length > 0 && ledger.evidence.of(input);
    if (given) sessions.refuseOversized(given.bytes);
    const pass = { hook, filters, records: await ledger.begin(filterSteps(filters, hook)) };
    if (given) pass.records[0]!.detail.input = given;
    if (hook === 'stream') segment.streaming = pass;
    return pass;
  }

  /** What passes between neighbours stays on their worker, so only the ends have evidence. */
  private finish<Value>(
    { hook, filters, records }: Pass,
    input: Value,
    { output, runs }: Result<Value>,
  ): Value {
    const { ledger, changes } = this.parts;
    if (hook !== 'stream') records.at(-1)!.detail.output = output && ledger.evidence.of(output);
    tallyInTurn(records, runs);
    if (output === undefined) {
      const { plugin, fault } = runs.at(-1)!;
      throw filterFault(plugin, hook, fault!, this.mayBeQuoted(hook));
    }
    changes?.note(records[0]!, filters[0]!, input, output);
    return output;
  }

  /** A hook that has read the answer could give it away in its error. */
  private mayBeQuoted(hook: HookName): boolean {
    if (hook === 'request') return this.requests === 1 || this.outlets !== 'hold';
    return hook === 'inlet';
  }
}

/** Their records were begun together, but each filter started when the one before it had ended. */
function tallyInTurn(records: Run[], runs: HookRun[]): void {
  let waited = 0;
  records.forEach((record, position) => {
    const run = runs[position];
    if (!run) return record.skip();
    if (!record.ending) record.startedAt += waited;
    record.tally(run.ms, run.fault);
    waited += run.ms;
  });
}

/** The worker gave no result, which counts as a fault of each filter that it was to run. */
function unreached<Value>(
  filters: PlannedFilter[],
  input: Value,
  { data }: Fault,
  ms: number,
): Result<Value> {
  const runs = filters.map(({ plugin }) => ({ plugin: plugin.id, ms, fault: data }));
  const goesOn = data.code !== 'cancelled' && !filters.some(blocks);
  return { runs, output: goesOn ? input : undefined };
}

function blocks({ plugin }: PlannedFilter): boolean {
  return plugin.policy.on_error === 'block';
}

function byPool(filters: PlannedFilter[]): (Performer[] | RemoteFilter)[] {
  const segments: (Performer[] | RemoteFilter)[] = [];
  for (const filter of filters) {
    const last = segments.at(-1);
    if ('remote' in filter) segments.push(filter);
    else if (Array.isArray(last) && last[0]!.plugin.policy.pool === filter.plugin.policy.pool) {
      last.push(filter);
    } else segments.push([filter]);
  }
  return segments;
}

/** Two servers can each have a filter of one name. */
function identityOf(filter: PlannedFilter): string {
  return 'remote' in filter
    ? `${filter.remote.connection.url} ${filter.remote.id}`
    : filter.plugin.id;
}
