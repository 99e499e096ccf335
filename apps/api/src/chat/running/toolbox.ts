import type { ClientSession } from '@penstock/bus';
import {
  Fault,
  type FaultCode,
  type JsonObject,
  type ToolLink,
  toolService,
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

import type { Performer, Plans } from '../planning/planner.ts';
import { withCurrentPlans } from './admission.ts';
import type { Ledger, Run, Step } from './ledger.ts';
import { vetting } from './plugin-events.ts';
import { toolError } from './plugin-faults.ts';
import type { Sessions } from './sessions.ts';
import { pluginStep } from './steps.ts';
import { linkedMethod } from './tool-chains.ts';

/** After these the model must not go on: told of a failure, it would only call the tool again. */
const TURN_ENDING = new Set<FaultCode>([
  'worker_lost',
  'cancelled',
  'audit_unavailable',
  'internal',
]);
/** After these the session is of no more use, and the next call opens another. */
const SESSION_ENDING = new Set<FaultCode>([
  'timeout',
  'plugin_crashed',
  'no_worker',
  'limit_exceeded',
]);

interface Tool {
  owner: Performer;
  method: string;
  /** With the name that the model sees. */
  spec: ToolSpec;
}

/** Where in a chain a call is made. The model's own calls are at depth 0. */
interface Place {
  depth: number;
  signal?: AbortSignal;
}

export interface ToolboxParts {
  sessions: Sessions;
  ledger: Ledger;
  currentPlans: () => Promise<Plans>;
  limits: Pick<Settings, 'PENSTOCK_MAX_TOOL_DEPTH'>;
}

/** The tools of one turn. Each keeps its version, but access and valves are checked each round. */
export class Toolbox {
  readonly tools: Map<string, Tool>;
  /** Whether a tool with `file_handler` has returned a result. */
  handledFiles = false;
  private readonly open = new Map<
    string,
    { key: string; session: ClientSession<typeof toolService> }
  >();

  constructor(
    private readonly plugins: Performer[],
    reservedNames: string[],
    private readonly parts: ToolboxParts,
  ) {
    const methods = plugins.flatMap((owner) =>
      owner.plugin.description.tools.map((spec) => ({ owner, spec })),
    );
    const wanted = methods.map(({ owner, spec }) => ({ owner: owner.plugin.id, name: spec.name }));
    this.tools = new Map(
      nameTools(wanted, reservedNames).map((name, position) => {
        const { owner, spec } = methods[position]!;
        return [name, { owner, method: spec.name, spec: { ...spec, name } }];
      }),
    );
  }

  /** One commit covers the calls, and the steps that will follow them. */
  async run(uses: ToolUse[], listener: Listener, following: Step[] = []): Promise<string[]> {
    const { ledger, currentPlans } = this.parts;
    const tools = uses.map(({ name }) => this.tools.get(name));
    const steps = uses.map((use, at) =>
      stepOf(use.name, tools[at], { input: ledger.evidence.quoting(use.arguments) }),
    );
    const owners = await withCurrentPlans(currentPlans, async (plans, epoch) => {
      const now = await Promise.all(
        tools.map(async (tool) => tool && refreshed(tool.owner, plans)),
      );
      return (await ledger.intend([...steps, ...following], epoch)) && now;
    });
    const runs = await ledger.begin(steps);

    return Promise.all(
      uses.map(async (use, at) => {
        const [tool, owner, run] = [tools[at], owners[at], runs[at]!];
        await listener({ event: toolCallEvent(run.intent.id, use) });
        const result = await this.reporting(run, () => {
          if (!tool) throw new Fault('invalid_arguments', `There is no tool named "${use.name}".`);
          if (!owner) throw new Fault('forbidden', 'The user may no longer use this tool.');
          return this.citing(owner, { name: tool.method, arguments: use.arguments }, listener);
        });
        await listener({ event: toolResultEvent(run.intent.id, result, !!run.ending?.fault) });
        return result;
      }),
    );
  }

  /** `self.citation` decides. Where it is not set, a result is cited unless the tool cites for itself. */
  private async citing(owner: Performer, use: ToolUse, listener: Listener): Promise<string> {
    const { id, description } = owner.plugin;
    let cited = false;
    const result = await this.call(owner, use, (output) => {
      cited ||= 'event' in output && isCitation(output.event);
      return listener(output);
    });
    this.handledFiles ||= description.fileHandler;
    if (description.citation ?? !cited) {
      await listener({ event: toolCitation(`${id}/${use.name}`, result) });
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
  private async follow(
    link: ToolLink,
    chain: Performer,
    listener: Listener,
    { depth, signal }: Place,
  ): Promise<string> {
    const { ledger, currentPlans, limits } = this.parts;
    const pinned = this.plugins.find(({ plugin }) => plugin.id === link.tool);
    const isNamed = chain.plugin.description.chains?.includes(link.tool);
    const detail = { called_by: chain.plugin.id, depth: depth + 1 };
    const { owner, step } = await withCurrentPlans(currentPlans, async (plans, epoch) => {
      const found = pinned
        ? await refreshed(pinned, plans)
        : isNamed
          ? await plans.tool(link.tool)
          : undefined;
      const intent = found
        ? pluginStep('tool.run', found.plugin, link.method, detail)
        : { action: 'tool.run', hook: link.method, pluginId: link.tool, detail };
      return (await ledger.intend([intent], epoch)) && { owner: found, step: intent };
    });
    const run = (await ledger.begin([step]))[0]!;
    try {
      if (!owner)
        throw new Fault('forbidden', `This chain has no tool with the id "${link.tool}".`);
      const name = linkedMethod(link, owner.plugin.description, depth, limits);
      const result = await this.call(owner, { name, arguments: link.arguments }, listener, {
        depth: depth + 1,
        signal,
      });
      run.end();
      return result;
    } catch (error) {
      run.end(Fault.from(error).data);
      throw error;
    }
  }

  private async call(
    owner: Performer,
    use: ToolUse,
    listener: Listener,
    { depth, signal }: Place = { depth: 0 },
  ): Promise<string> {
    const session = this.sessionFor(owner, listener, depth);
    this.parts.sessions.scope.root.mayHaveActed = true;
    try {
      return await session.call('tool', use, { signal, onItem: vetting(owner, listener) });
    } catch (error) {
      if (SESSION_ENDING.has(Fault.from(error).code)) this.forget(session);
      throw error;
    }
  }

  /** Calls share a session, and so `self`, for as long as the plugin's settings stay the same. */
  private sessionFor(
    owner: Performer,
    listener: Listener,
    depth: number,
  ): ClientSession<typeof toolService> {
    const slot = `${depth} ${owner.plugin.id}`;
    const isChain = owner.plugin.description.style === 'run';
    const key = JSON.stringify(owner.binding);
    const known = this.open.get(slot);
    if (known?.key === key) return known.session;
    const session = this.parts.sessions.withPlugins(toolService, [owner], {
      onEvent: (event) => void listener({ event }),
      runTool: isChain
        ? (link, signal) => this.follow(link, owner, listener, { depth, signal })
        : undefined,
    });
    this.open.set(slot, { key, session });
    session.onEnd(() => this.forget(session));
    return session;
  }

  private forget(session: ClientSession<typeof toolService>): void {
    for (const [slot, known] of this.open) if (known.session === session) this.open.delete(slot);
  }
}

function stepOf(name: string, tool: Tool | undefined, detail: JsonObject): Step {
  if (tool) return pluginStep('tool.run', tool.owner.plugin, tool.method, detail);
  return { action: 'tool.run', hook: name.slice(0, 200), detail };
}

/** The version that the turn began with, under the access, valves and policy that hold now. */
async function refreshed(pinned: Performer, plans: Plans): Promise<Performer | undefined> {
  const now = await plans.tool(pinned.plugin.id);
  if (!now || now.plugin.hash === pinned.plugin.hash) return now;
  const secrets = [...pinned.binding.secrets, ...now.binding.secrets];
  return { ...pinned, binding: { ...now.binding, hash: pinned.binding.hash, secrets } };
}
