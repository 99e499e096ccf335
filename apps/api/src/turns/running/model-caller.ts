import { type ChatRequest, Fault, jsonBytes, pipeService } from '@penstock/protocol';
import type { Listener } from '@penstock/turn';

import type { PipelineTarget, Route } from '../../models/index.ts';
import type { Performer, PlannedModel } from '../planning/performers.ts';
import { withFailover } from './failover.ts';
import type { Ledger, Step } from './ledger.ts';
import { OUTSIDER, vetting } from './plugin-events.ts';
import { pipeFault } from './plugin-faults.ts';
import { pipelineUser } from './remote-hooks.ts';
import type { Sessions } from './sessions.ts';
import { modelStep, routeStep } from './steps.ts';
import type { Toolbox } from './toolbox.ts';

export interface ModelCallerParts {
  sessions: Sessions;
  ledger: Ledger;
  toolbox: Toolbox;
}

/** Calls one turn's model, be it a provider's, a pipeline or a pipe, and audits each call. */
export class ModelCaller {
  constructor(
    private readonly model: PlannedModel,
    private readonly parts: ModelCallerParts,
  ) {}

  async call(request: ChatRequest, listener: Listener, task?: string): Promise<void> {
    const { id, target, pipe } = this.model;
    // A `request` hook comes after the access check, so it cannot choose another model.
    const body = { ...request, model: target.model };
    let text: string | undefined;
    const audited = async (
      step: Step,
      work: (heard: Listener) => Promise<unknown>,
    ): Promise<void> => {
      const run = (await this.parts.ledger.begin([step]))[0]!;
      const { evidence } = this.parts.ledger;
      run.detail = { task, input: evidence.of(request) };
      try {
        await work((output) => {
          for (const { choices, usage } of 'chunks' in output ? output.chunks : []) {
            text = (text ?? '') + (choices[0]?.delta.content ?? '');
            if (usage) run.detail.usage = usage;
          }
          return listener(output);
        });
        run.detail.output = evidence.of(text ?? '');
        run.end();
      } catch (error) {
        const fault = Fault.from(error);
        run.end(fault.data);
        throw pipe ? pipeFault(pipe.plugin.id, fault.data) : fault;
      }
    };

    if (target.type !== 'provider') {
      return audited(modelStep(this.model), (heard) =>
        target.type === 'pipe'
          ? this.callPipe(pipe!, body, heard, task)
          : this.callPipeline(target, body, heard),
      );
    }
    const call = (route: Route): Promise<void> =>
      audited(routeStep(id, route), (heard) => this.callProvider(route, body, heard));
    const hasBegun = (): boolean => text !== undefined;
    await withFailover(target, { call, hasBegun }, this.parts.sessions.settings);
  }

  private callProvider(
    { connection, pool, model }: Route,
    request: ChatRequest,
    listener: Listener,
  ): Promise<unknown> {
    const params = { connection, body: { ...request, model } };
    return this.parts.sessions.withProvider(pool, (session) =>
      session.call('complete', params, { onItem: vetting(undefined, listener) }),
    );
  }

  private callPipeline(
    { connection, pool, model: id, policy }: PipelineTarget,
    body: ChatRequest,
    listener: Listener,
  ): Promise<unknown> {
    const { sessions } = this.parts;
    const params = { connection, id, policy, body, user: pipelineUser(sessions.context) };
    sessions.scope.root.mayHaveActed = true;
    return sessions.withProvider(pool, (session) =>
      session.call('pipe', params, { onItem: vetting(OUTSIDER, listener) }),
    );
  }

  private async callPipe(
    pipe: Performer,
    body: ChatRequest,
    listener: Listener,
    task: string | undefined,
  ): Promise<void> {
    const { sessions, toolbox } = this.parts;
    sessions.refuseOversized(jsonBytes(body));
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
