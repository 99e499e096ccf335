import {
  type ChatRequest,
  envelopeOf,
  Fault,
  type JsonObject,
  type Output,
} from '@penstock/protocol';
import { flattenText, forModel, type ToolUse, WholeReply } from '@penstock/turn';

import type { PlannedFilter, PlannedModel } from '../turns/planning/performers.ts';
import type { Plans } from '../turns/planning/plans.ts';
import { contextOf } from '../turns/planning/turn-context.ts';
import { withCurrentPlans } from '../turns/running/admission.ts';
import type { Scope } from '../turns/running/capabilities.ts';
import { FilterChain } from '../turns/running/filter-chain.ts';
import { ModelCaller } from '../turns/running/model-caller.ts';
import type { Sessions } from '../turns/running/sessions.ts';
import { roundSteps } from '../turns/running/steps.ts';
import { Toolbox } from '../turns/running/toolbox.ts';
import { NOBODY, Turn, type TurnServices } from '../turns/running/turn.ts';
import type { Invocation } from './operations/invocation.ts';

/** Something that a plugin runs. It goes by the id of the plugin's turn, and may outlast it. */
abstract class InnerCall<Result, Item = never> extends Turn<Result> {
  protected readonly scope: Scope;

  constructor(
    protected readonly invocation: Invocation<Item>,
    services: TurnServices,
  ) {
    const { capability, plugin, signal } = invocation;
    const { scope, audience } = capability;
    super({ id: scope.turnId, http: scope.http, audience: NOBODY }, services, audience?.questions);
    this.scope = { ...scope, callers: [...scope.callers, plugin] };

    const limit = services.settings.PENSTOCK_MAX_CALL_DEPTH;
    if (this.scope.callers.length > limit) throw tooDeep(limit);
    signal.throwIfAborted();
    signal.addEventListener('abort', () => this.abort(Fault.from(signal.reason)), { once: true });
  }

  protected open(
    request: ChatRequest,
    model: PlannedModel | undefined,
    filters: PlannedFilter[],
  ): Sessions {
    const { turnId: id, http, labels } = this.scope;
    const body = { ...request, ...labels, files: [], tool_ids: [] };
    const context = contextOf({ id, body, http, caller: this.invocation.caller, model, filters });
    return this.openSessions(context, request, this.scope);
  }

  /** Events reach the user as if the calling plugin had emitted them. */
  protected readonly passOn = (output: Output): void => {
    if ('event' in output) this.invocation.capability.audience?.onEvent(output.event);
  };
}

/** A plugin's own call of a model. Of the filters' hooks, only `request` applies. */
export class ModelCall extends InnerCall<JsonObject | null, JsonObject> {
  constructor(
    private readonly request: ChatRequest,
    invocation: Invocation<JsonObject>,
    services: TurnServices,
  ) {
    super(invocation, services);
  }

  protected async perform(): Promise<JsonObject | null> {
    const { model, filters } = await withCurrentPlans(this.currentPlans, (plans, epoch) =>
      this.plan(plans, epoch),
    );
    const request = forModel(flattenText(this.request), model.params);
    const sessions = this.open(request, model, filters);
    const parts = this.toolboxParts(sessions);
    const chain = new FilterChain(filters, {
      ...parts,
      abort: (reason) => this.abort(reason),
      filtersFor: () => Promise.resolve(filters),
    });
    chain.onEvent((event) => this.passOn({ event }));

    const whole = request.stream ? undefined : new WholeReply(request, this.services.settings);
    const head = envelopeOf(
      this.id,
      request.model,
      whole ? 'chat.completion' : 'chat.completion.chunk',
    );
    const caller = new ModelCaller(model, { ...parts, toolbox: new Toolbox([], [], parts) });
    await caller.call(await chain.request(request), async (output) => {
      if ('event' in output) return this.passOn(output);
      if (whole) return whole.add(output.chunks);
      for (const chunk of output.chunks) await this.invocation.send({ ...chunk, ...head });
    });
    return whole ? { ...whole.completion(), ...head } : null;
  }

  /** The turn's filters apply, and the model's, except for those that the call comes from. */
  private async plan(
    plans: Plans,
    epoch?: number,
  ): Promise<{ model: PlannedModel; filters: PlannedFilter[] } | false> {
    const { callers, filterIds, labels } = this.scope;
    const model = await plans.model(this.request.model);
    const both = { ...model, filterIds: [...filterIds, ...model.filterIds] };
    const filters = (await plans.filters(both, labels.filter_ids)).running.filter(
      ({ plugin, hooks }) =>
        hooks.includes('request') &&
        !callers.some(({ kind, id }) => kind === plugin.kind && id === plugin.id),
    );
    return (await this.ledger.intend(roundSteps(filters, model), epoch)) && { model, filters };
  }
}

/** A plugin's own call of one of the turn's tools. */
export class ToolCall extends InnerCall<string> {
  constructor(
    private readonly toolId: string,
    private readonly use: ToolUse,
    invocation: Invocation,
    services: TurnServices,
  ) {
    super(invocation, services);
  }

  protected async perform(): Promise<string> {
    const tool = await (await this.currentPlans()).tool(this.toolId);
    if (!tool) throw new Fault('forbidden', `You have no tool with the id "${this.toolId}".`);
    const sessions = this.open({ model: '', messages: [] }, undefined, []);
    const toolbox = new Toolbox([tool], [], this.toolboxParts(sessions));
    return (await toolbox.run([this.use], this.passOn))[0]!;
  }
}

function tooDeep(limit: number): Fault {
  const message = `Plugins may call models and tools ${limit} deep (PENSTOCK_MAX_CALL_DEPTH).`;
  return new Fault('limit_exceeded', message, { status: 400 });
}
