import { Fault, type JsonObject, type ToolSpec } from '@penstock/protocol';
import type { ToolUse } from '@penstock/turn';

import type { Requester } from '../identity/caller.ts';
import { need } from '../plugins/policy/data-grants.ts';
import type { Step } from '../turns/running/ledger.ts';
import type { CallContext, ToolSource } from '../turns/tools/tool-source.ts';
import { type BuiltInName, type BuiltInPolicy, toolIdOf } from './built-in-policies.ts';
import type { BuiltInTool } from './built-in-tool.ts';

/** One built-in's tools, ready to run for one user. */
export class BuiltInSource implements ToolSource {
  readonly id: string;
  /** Knowledge cites its passages, and the others have nothing to cite. */
  readonly citation = false;

  constructor(
    readonly name: BuiltInName,
    private readonly tools: BuiltInTool[],
    readonly policy: BuiltInPolicy,
    private readonly by: Requester,
    private readonly isOffered: (tool: string) => boolean,
  ) {
    this.id = toolIdOf(name);
  }

  get specs(): ToolSpec[] {
    return this.tools.filter(({ name }) => this.isOffered(name)).map((tool) => tool.spec());
  }

  offering(names: string[]): BuiltInSource {
    return new BuiltInSource(this.name, this.tools, this.policy, this.by, (name) =>
      names.includes(name),
    );
  }

  step(action: string, hook: string, detail?: JsonObject): Step {
    return { action, pluginId: this.id, hook, detail: { kind: 'builtin', ...detail } };
  }

  async call(use: ToolUse, context: CallContext): Promise<string> {
    const { sessions, listener, detail } = context;
    const tool = this.tools.find(({ name }) => name === use.name)!;
    const run = async (...endings: AbortSignal[]): Promise<string> => {
      const signal = AbortSignal.any([sessions.ended, context.signal ?? [], endings].flat());
      const call = { ...this.by, sessions, listener, detail, policy: this.policy, signal };
      return JSON.stringify(await tool.run(use.arguments, call));
    };
    // Its worker keeps the time, which does not run while it installs or waits for its turn.
    if (this.name === 'code_interpreter') return run();
    this.requireGrant(context);
    return withDeadline(this.policy.timeout_seconds, run);
  }

  /** A plugin that calls these itself reads the user's data as surely as through the platform. */
  private requireGrant({ depth, sessions }: CallContext): void {
    const plugin = sessions.scope.callers.at(-1);
    if (depth > 0) throw new Fault('forbidden', `A chain cannot call "${this.id}".`);
    if (plugin) need({ plugin, caller: this.by.caller }, 'user_data', `"${this.id}"`);
  }
}

async function withDeadline(
  seconds: number,
  work: (signal: AbortSignal) => Promise<string>,
): Promise<string> {
  const deadline = new AbortController();
  const overdue = new Promise<never>((_, reject) => {
    deadline.signal.addEventListener('abort', () => reject(deadline.signal.reason));
  });
  const timer = setTimeout(() => {
    deadline.abort(new Fault('timeout', `The tool took over ${seconds} s (timeout_seconds).`));
  }, seconds * 1000);
  return Promise.race([overdue, work(deadline.signal)]).finally(() => clearTimeout(timer));
}
