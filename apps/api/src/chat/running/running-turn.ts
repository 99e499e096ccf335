import type { AuditLog } from '@penstock/audit';
import type { Bus } from '@penstock/bus';
import { type ChatRequest, Fault } from '@penstock/protocol';
import type { Settings } from '@penstock/settings';
import { type Audience, type Cast, type Conclusion, conduct, offeredNames } from '@penstock/turn';
import type { FastifyRequest } from 'fastify';

import { actorOf } from '../../identity/caller.ts';
import type { Snapshots } from '../../snapshots/snapshots.ts';
import type { Performer, Planner, Plans } from '../planning/planner.ts';
import { contextOf } from '../planning/turn-context.ts';
import { admit, recordRefusal } from './admission.ts';
import { FilterChain } from './filter-chain.ts';
import { Ledger } from './ledger.ts';
import { ModelCaller } from './model-caller.ts';
import { Questions } from './questions.ts';
import { Sessions } from './sessions.ts';
import { roundSteps } from './steps.ts';
import { Toolbox } from './toolbox.ts';

export interface TurnServices {
  bus: Bus;
  audit: AuditLog;
  planner: Planner;
  snapshots: Snapshots;
  settings: Settings;
}

export interface TurnRequest {
  id: string;
  body: ChatRequest;
  http: FastifyRequest;
  audience: Audience;
}

const OVER = new Fault('cancelled', 'The turn ended while this ran.');

/** A turn in progress: it sets the stage for `conduct`, and sees that the turn has one ending. */
export class RunningTurn {
  readonly id: string;
  readonly userId: string;
  readonly questions: Questions;
  /** Once a tool or a pipe may have started, sending the request again could repeat its effect. */
  mayHaveActed = false;
  private readonly ledger: Ledger;
  private readonly aborted: Promise<never>;
  private reject!: (reason: Fault) => void;
  private sessions?: Sessions;
  private ending?: Fault;

  constructor(
    private readonly request: TurnRequest,
    private readonly services: TurnServices,
  ) {
    const { id, http, audience } = request;
    const { audit, snapshots, settings } = services;
    this.id = id;
    this.userId = http.caller!.id;
    this.questions = new Questions(audience, settings.PENSTOCK_QUESTION_TIMEOUT_SECONDS);
    this.ledger = new Ledger(audit, snapshots, id, actorOf(http.caller!, http));
    this.aborted = new Promise((_, reject) => (this.reject = reject));
    this.aborted.catch(() => {});
  }

  /** Settles only after every outcome has been committed. */
  async run(): Promise<Conclusion> {
    const seconds = this.services.settings.PENSTOCK_TURN_TIMEOUT_SECONDS;
    const deadline = setTimeout(() => this.abort(overdue(seconds)), seconds * 1000);
    try {
      return await Promise.race([this.aborted, this.perform()]);
    } finally {
      clearTimeout(deadline);
      this.abort(OVER);
      await this.ledger.settle(this.ending?.data);
    }
  }

  /** Ends the turn at once, and cancels the work behind it. */
  abort(reason: Fault): void {
    if (this.ending) return;
    this.ending = reason;
    this.reject(reason);
    this.sessions?.close(reason);
  }

  private async perform(): Promise<Conclusion> {
    const { id, http, audience } = this.request;
    const { bus, settings } = this.services;
    if (this.ending) throw this.ending;
    const admission = await admit(this.request.body, this.ledger, this.currentPlans);
    if (this.ending) throw this.ending;

    const { plans, model, filters, toolIds } = admission;
    // Inlets find the model's own tools in the request, and can add to them or take them away.
    const body = { ...this.request.body, ...(toolIds.length > 0 && { tool_ids: toolIds }) };
    const context = contextOf({ id, body, http, caller: plans.caller, model, filters });
    const sessions = (this.sessions = new Sessions(bus, this.questions, context, body, (plugins) =>
      this.ledger.markUnconfined(plugins.map(({ plugin }) => plugin.id)),
    ));
    const chain = new FilterChain(filters, {
      sessions,
      ledger: this.ledger,
      abort: (reason) => this.abort(reason),
      filtersFor: (request) =>
        this.auditingRefusal(request, async () => {
          return (await plans.filters(await plans.model(request.model), body.filter_ids)).running;
        }),
    });
    return conduct(body, {
      audience,
      limits: settings,
      filters: chain,
      cast: (filtered) =>
        this.auditingRefusal(filtered, () => this.cast(filtered, plans, chain.filters, sessions)),
    });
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
    filters: Performer[],
    sessions: Sessions,
  ): Promise<Cast> {
    const model = await plans.model(filtered.model);
    const plugins = await plans.tools(model, filtered.tool_ids ?? []);
    const parts = { sessions, ledger: this.ledger, onAct: () => (this.mayHaveActed = true) };
    const toolbox = new Toolbox(plugins, offeredNames(filtered), {
      ...parts,
      currentPlans: this.currentPlans,
    });
    const caller = new ModelCaller(model, { ...parts, toolbox });
    const { message_id: id, chat_id, session_id, filter_ids } = sessions.context.metadata;
    return {
      params: model.params,
      tools: [...toolbox.tools.values()].map(({ spec }) => spec),
      labels: { id: String(id), chat_id, session_id, filter_ids },
      show: (conversation) => (sessions.conversation = conversation),
      callModel: (request, listener, task) => caller.call(request, listener, task),
      runTools: (uses, listener) => toolbox.run(uses, listener, roundSteps(filters, model)),
    };
  }

  private readonly currentPlans = (): Promise<Plans> =>
    this.services.planner.plansFor(this.request.http, this.services.snapshots.current);
}

function overdue(seconds: number): Fault {
  return new Fault('timeout', `The turn took over ${seconds} s (PENSTOCK_TURN_TIMEOUT_SECONDS).`);
}
