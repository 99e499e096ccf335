import { type ChatRequest, type Connection, Fault, pipeService } from '@penstock/protocol';
import type { Listener } from '@penstock/turn';

import type { Performer, PlannedModel } from '../planning/planner.ts';
import type { Ledger } from './ledger.ts';
import { vetting } from './plugin-events.ts';
import { pipeFault } from './plugin-faults.ts';
import type { Sessions } from './sessions.ts';
import { modelStep } from './steps.ts';
import type { Toolbox } from './toolbox.ts';

export interface ModelCallerParts {
  sessions: Sessions;
  ledger: Ledger;
  toolbox: Toolbox;
}

/** Calls one turn's model, be it a provider's or a pipe, and audits each call. */
export class ModelCaller {
  constructor(
    private readonly model: PlannedModel,
    private readonly parts: ModelCallerParts,
  ) {}

  async call(request: ChatRequest, listener: Listener, task?: string): Promise<void> {
    const { target, pipe } = this.model;
    const run = (await this.parts.ledger.begin([modelStep(this.model)]))[0]!;
    const { evidence } = this.parts.ledger;
    run.detail = { task, input: evidence.of(request) };
    let text = '';
    const metering: Listener = (output) => {
      for (const { choices, usage } of 'chunks' in output ? output.chunks : []) {
        text += choices[0]?.delta.content ?? '';
        if (usage) run.detail.usage = usage;
      }
      return listener(output);
    };
    // A `request` hook comes after the access check, so it cannot choose another model.
    const body = { ...request, model: target.model };

    try {
      if (target.type === 'pipe') await this.callPipe(pipe!, body, metering, task);
      else await this.callProvider(target, body, vetting(undefined, metering));
      run.detail.output = evidence.of(text);
      run.end();
    } catch (error) {
      const fault = Fault.from(error);
      run.end(fault.data);
      throw pipe ? pipeFault(pipe.plugin.id, fault.data) : fault;
    }
  }

  private async callProvider(
    { connection, pool }: { connection: Connection; pool: string },
    body: ChatRequest,
    onItem: Listener,
  ): Promise<void> {
    const session = this.parts.sessions.withProvider(pool);
    try {
      await session.call('complete', { connection, body }, { onItem });
      session.release();
    } finally {
      session.close();
    }
  }

  private async callPipe(
    pipe: Performer,
    body: ChatRequest,
    listener: Listener,
    task: string | undefined,
  ): Promise<void> {
    const { sessions, toolbox } = this.parts;
    sessions.refuseOversized(body);
    const onItem = vetting(pipe, listener);
    const session = sessions.withPlugins(pipeService, [pipe], {
      onEvent: (event) => void onItem({ event }),
      useTool: async (use) => (await toolbox.run([use], listener))[0]!,
    });
    const tools = Object.fromEntries(
      [...toolbox.tools].map(([name, { source, spec }]) => [name, { tool_id: source.id, spec }]),
    );
    sessions.scope.root.mayHaveActed = true;
    const params = { body, tools, task: task ?? null };
    await session.call('pipe', params, { onItem }).finally(() => session.close());
  }
}
