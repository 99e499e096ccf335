import { type ChatRequest, jsonBytes } from '@penstock/protocol';
import { type Audience, type Cast, type Conclusion, conduct, offeredNames } from '@penstock/turn';

import { withBuiltIns } from '../built-ins/offer.ts';
import { type Attachments, showsUploads } from '../files/index.ts';
import type { Requester } from '../identity/caller.ts';
import type { PlannedFilter } from '../turns/planning/performers.ts';
import type { Plans } from '../turns/planning/plans.ts';
import { contextOf } from '../turns/planning/turn-context.ts';
import { admit, recordRefusal } from '../turns/running/admission.ts';
import { FilterChain } from '../turns/running/filter-chain.ts';
import { FilterChanges } from '../turns/running/filter-changes.ts';
import { ModelCaller } from '../turns/running/model-caller.ts';
import type { Sessions } from '../turns/running/sessions.ts';
import { roundSteps } from '../turns/running/steps.ts';
import { Toolbox } from '../turns/running/toolbox.ts';
import { Turn, type TurnOrigin, type TurnServices } from '../turns/running/turn.ts';
import { AttachedFiles } from './attached-files.ts';

/** Gives a turn its place in a saved chat. */
export interface Keeper {
  /** Resolves to the request, with what the chat adds to it. */
  place(by: Requester): Promise<ChatRequest>;
  /** Called once nothing but a plugin or the model can refuse the turn. Inlets can add to the list. */
  open(filters: readonly PlannedFilter[]): Promise<void>;
  /** The question has passed the filters. */
  reachModel(): void;
}

export interface TurnRequest extends TurnOrigin {
  body: ChatRequest;
  audience: Audience;
  attachments: Attachments;
  keeper?: Keeper;
}

/** An answer in progress: it sets the stage for `conduct`. */
export class RunningTurn extends Turn<Conclusion> {
  /** The request as plugins are told of it, once the turn has been admitted. */
  body!: ChatRequest;
  /** The request as the inlets left it, once they have run. */
  filtered!: ChatRequest;
  filters: readonly PlannedFilter[] = [];
  private toolbox?: Toolbox;

  constructor(
    private readonly request: TurnRequest,
    services: TurnServices,
  ) {
    super(request, services);
  }

  protected async perform(): Promise<Conclusion> {
    const { id, http, audience, keeper, attachments } = this.request;
    const admission = await admit(this.request.body, this.ledger, this.currentPlans);
    const { plans, model, filters, toolIds } = admission;
    const given = this.request.body;
    const changes = given.include_changes
      ? await this.auditingRefusal(given, async () => new FilterChanges(plans.caller, given))
      : undefined;
    const asked = keeper ? await this.auditingRefusal(given, () => keeper.place(plans)) : given;
    const attach = async (): Promise<AttachedFiles> =>
      new AttachedFiles(await attachments.resolve(plans.caller, asked.files!), filters);
    const files = asked.files?.length ? await this.auditingRefusal(asked, attach) : undefined;

    // Inlets find the model's own tools in the request, and can add to them or take them away.
    const tools = toolIds.length > 0 && { tool_ids: toolIds };
    const attached = files?.addTo(asked) ?? asked;
    const embed = (): Promise<ChatRequest> =>
      attachments.images.embed(plans.caller, attached, model.hasVision);
    const shown =
      files || showsUploads(asked) ? await this.auditingRefusal(asked, embed) : attached;
    const body = (this.body = { ...shown, ...tools });
    const context = contextOf({ id, body, http, caller: plans.caller, model, filters });
    const sessions = this.openSessions(context, body);
    if (shown !== given) {
      await this.auditingRefusal(body, async () => sessions.refuseOversized(jsonBytes(body)));
    }
    const chain = new FilterChain(filters, {
      sessions,
      changes,
      ledger: this.ledger,
      abort: (reason) => this.abort(reason),
      filtersFor: (request) =>
        this.auditingRefusal(request, async () => {
          return (await plans.filters(await plans.model(request.model), body.filter_ids)).running;
        }),
    });
    this.filters = chain.filters;
    if (keeper) await keeper.open(chain.filters);
    return conduct(body, {
      audience,
      limits: this.services.settings,
      filters: files?.around(chain, sessions, () => this.toolbox!.handledFiles) ?? chain,
      cast: (filtered) =>
        this.auditingRefusal(filtered, () => this.cast(filtered, plans, chain.filters, sessions)),
    }).finally(() => changes && audience.event(changes.event()));
  }

  private async auditingRefusal<Result>(
    request: ChatRequest,
    plan: () => Promise<Result>,
  ): Promise<Result> {
    try {
      return await plan();
    } catch (error) {
      await recordRefusal(request, error, this.ledger);
      throw error;
    }
  }

  /** Inlets may name another model or other tools, but none that the caller may not use. */
  private async cast(
    filtered: ChatRequest,
    plans: Plans,
    filters: PlannedFilter[],
    sessions: Sessions,
  ): Promise<Cast> {
    const model = await plans.model(filtered.model);
    const chosen = await plans.tools(model, filtered.tool_ids ?? []);
    const { sources, attached, injected } = await withBuiltIns(chosen, filtered, model, plans);
    const parts = this.toolboxParts(sessions);
    const toolbox = new Toolbox(sources, offeredNames(filtered), parts);
    sessions.scope.knowledge = attached;
    sessions.scope.toolIds = sources.map(({ id }) => id);
    sessions.scope.filterIds = filters.map(({ plugin }) => plugin.id);
    [this.filtered, this.toolbox] = [filtered, toolbox];
    const caller = new ModelCaller(model, { ...parts, toolbox });
    const { message_id: id, chat_id, session_id, filter_ids } = sessions.context.metadata;
    const tools = [...toolbox.tools.values()];
    return {
      params: model.params,
      tools: tools.filter(({ source }) => source !== injected).map(({ spec }) => spec),
      searchTool: tools.find(({ source }) => source === injected)?.spec.name,
      labels: { id: String(id), chat_id, session_id, filter_ids },
      show: (conversation) => (sessions.conversation = conversation),
      callModel: (request, listener, task) => {
        this.request.keeper?.reachModel();
        return caller.call(request, listener, task);
      },
      runTools: (uses, listener) => toolbox.run(uses, listener, roundSteps(filters, model)),
    };
  }
}
