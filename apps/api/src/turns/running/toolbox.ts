import {
  Fault,
  type FaultCode,
  type JsonObject,
  type ToolLink,
  type ToolSpec,
} from '@penstock/protocol';
import type { Settings } from '@penstock/settings';
import {
  isCitation,
  type Listener,
  nameTools,
  toolCallEvent,
  toolCitation,
  toolResultEvent,
  type ToolUse,
} from '@penstock/turn';

import type { Plans } from '../planning/plans.ts';
import { KeptSessions } from '../tools/kept-sessions.ts';
import type { CallContext, ToolSource } from '../tools/tool-source.ts';
import { withCurrentPlans } from './admission.ts';
import type { Ledger, Run, Step } from './ledger.ts';
import { toolError } from './plugin-faults.ts';
import type { Sessions } from './sessions.ts';
import { linkedMethod } from './tool-chains.ts';

/** After these the model must not go on: told of a failure, it would only call the tool again. */
const TURN_ENDING = new Set<FaultCode>([
  'worker_lost',
  'cancelled',
  'audit_unavailable',
  'internal',
]);

interface Tool {
  source: ToolSource;
  method: string;
  /** With the name that the model sees. */
  spec: ToolSpec;
}

type Place = Pick<CallContext, 'listener' | 'detail' | 'depth' | 'signal'>;

export interface ToolboxParts {
  sessions: Sessions;
  ledger: Ledger;
  currentPlans: () => Promise<Plans>;
  limits: Pick<Settings, 'PENSTOCK_MAX_TOOL_DEPTH'>;
  /** Added to the record of each call of a round. */
  detail?: JsonObject;
}

/** The tools of one turn. Each keeps its version, but access and valves are checked each round. */
export class Toolbox {
  readonly tools: Map<string, Tool>;
  /** Whether a tool with `file_handler` has returned a result. */
  handledFiles = false;
  private readonly kept = new KeptSessions();

  constructor(
    private readonly sources: ToolSource[],
    reservedNames: string[],
    private readonly parts: ToolboxParts,
  ) {
    this.tools = namedTools(sources, reservedNames);
  }

  /** One commit covers the calls, and the steps that will follow them. */
  async run(uses: ToolUse[], listener: Listener, following: Step[] = []): Promise<string[]> {
    const { ledger, currentPlans, detail } = this.parts;
    const tools = uses.map(({ name }) => this.tools.get(name));
    const steps = uses.map((use, at) =>
      stepOf(use.name, tools[at], { ...detail, input: ledger.evidence.quoting(use.arguments) }),
    );
    const sources = await withCurrentPlans(currentPlans, async (plans, epoch) => {
      const now = await Promise.all(
        tools.map(async (tool) => tool && refreshed(tool.source, plans)),
      );
      return (await ledger.intend([...steps, ...following], epoch)) && now;
    });
    const runs = await ledger.begin(steps);

    return Promise.all(
      uses.map(async (use, at) => {
        const [tool, source, run] = [tools[at], sources[at], runs[at]!];
        await listener({ event: toolCallEvent(run.intent.id, use) });
        const result = await this.reporting(run, () => {
          if (!tool) throw new Fault('invalid_arguments', `There is no tool named "${use.name}".`);
          if (!source) throw new Fault('forbidden', 'The user may no longer use this tool.');
          const own = { name: tool.method, arguments: use.arguments };
          return this.citing(source, own, listener, run.detail);
        });
        await listener({ event: toolResultEvent(run.intent.id, result, !!run.ending?.fault) });
        return result;
      }),
    );
  }

  private async citing(
    source: ToolSource,
    use: ToolUse,
    audience: Listener,
    detail: JsonObject,
  ): Promise<string> {
    let cited = false;
    const listener: Listener = (output) => {
      cited ||= 'event' in output && isCitation(output.event);
      return audience(output);
    };
    const result = await this.call(source, use, { listener, detail, depth: 0 });
    this.handledFiles ||= source.handlesFiles ?? false;
    if (source.citation ?? !cited) {
      await audience({ event: toolCitation(`${source.id}/${use.name}`, result) });
    }
    return result;
  }

  private async reporting(run: Run, call: () => Promise<string>): Promise<string> {
    try {
      const result = await call();
      run.detail.output = this.parts.ledger.evidence.quoting(result);
      run.end();
      return result;
    } catch (error) {
      const fault = Fault.from(error);
      run.end(fault.data);
      if (TURN_ENDING.has(fault.code)) throw fault;
      return toolError(fault.data);
    }
  }

  /** A chain reaches the turn's tools and those that its source names, if the user may use them. */
  private async follow(link: ToolLink, chain: ToolSource, place: Place): Promise<string> {
    const { ledger, currentPlans, limits } = this.parts;
    const pinned = this.sources.find(({ id }) => id === link.tool);
    const isNamed = chain.chains?.includes(link.tool);
    const depth = place.depth + 1;
    const detail = { called_by: chain.id, depth, input: ledger.evidence.quoting(link.arguments) };
    const { source, step } = await withCurrentPlans(currentPlans, async (plans, epoch) => {
      const found = pinned
        ? await refreshed(pinned, plans)
        : isNamed
          ? await plans.tool(link.tool)
          : undefined;
      const intent = found
        ? found.step('tool.run', link.method, detail)
        : { action: 'tool.run', hook: link.method, pluginId: link.tool, detail };
      return (await ledger.intend([intent], epoch)) && { source: found, step: intent };
    });
    const run = (await ledger.begin([step]))[0]!;
    try {
      if (!source)
        throw new Fault('forbidden', `This chain has no tool with the id "${link.tool}".`);
      const name = linkedMethod(link, { tools: source.specs }, place.depth, limits);
      const use = { name, arguments: link.arguments };
      const result = await this.call(source, use, { ...place, depth, detail: run.detail });
      run.detail.output = ledger.evidence.quoting(result);
      run.end();
      return result;
    } catch (error) {
      run.end(Fault.from(error).data);
      throw error;
    }
  }

  private call(source: ToolSource, use: ToolUse, place: Place): Promise<string> {
    const { sessions } = this.parts;
    sessions.scope.root.mayHaveActed = true;
    return source.call(use, {
      ...place,
      sessions,
      kept: this.kept,
      follow: (link, signal) => this.follow(link, source, { ...place, signal }),
    });
  }
}

/** By the names that a model sees. */
export function namedTools(sources: ToolSource[], reservedNames: string[]): Map<string, Tool> {
  const methods = sources.flatMap((source) => source.specs.map((spec) => ({ source, spec })));
  const wanted = methods.map(({ source, spec }) => ({ owner: source.id, name: spec.name }));
  return new Map(
    nameTools(wanted, reservedNames).map((name, position) => {
      const { source, spec } = methods[position]!;
      return [name, { source, method: spec.name, spec: { ...spec, name } }];
    }),
  );
}

function stepOf(name: string, tool: Tool | undefined, detail: JsonObject): Step {
  if (tool) return tool.source.step('tool.run', tool.method, detail);
  return { action: 'tool.run', hook: name.slice(0, 200), detail };
}

/** The version that the turn began with, under the access, valves and policy that hold now. */
async function refreshed(pinned: ToolSource, plans: Plans): Promise<ToolSource | undefined> {
  const now = await plans.tool(pinned.id);
  return now?.keepingVersionOf?.(pinned) ?? now;
}
