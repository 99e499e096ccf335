import { Inject, Injectable } from '@nestjs/common';
import { AuditLog } from '@penstock/audit';
import { Bus } from '@penstock/bus';
import { type ChatRequest, Fault, type TurnContext } from '@penstock/protocol';
import { SETTINGS, type Settings } from '@penstock/settings';
import type { Audience } from '@penstock/turn';

import { Evidence } from '../../audit/evidence.ts';
import { traceOf } from '../../http/trace.ts';
import { actorOf, headOf, type RequestHead } from '../../identity/caller.ts';
import { Snapshots } from '../../snapshots/snapshots.ts';
import { Planner } from '../planning/planner.ts';
import type { Plans } from '../planning/plans.ts';
import { Capabilities, type Scope, scopeOf } from './capabilities.ts';
import { Ledger } from './ledger.ts';
import { Questions } from './questions.ts';
import { Sessions } from './sessions.ts';
import { StepTelemetry } from './telemetry.ts';
import type { ToolboxParts } from './toolbox.ts';

@Injectable()
export class TurnServices {
  constructor(
    readonly bus: Bus,
    readonly audit: AuditLog,
    readonly evidence: Evidence,
    readonly telemetry: StepTelemetry,
    readonly planner: Planner,
    readonly snapshots: Snapshots,
    readonly capabilities: Capabilities,
    @Inject(SETTINGS) readonly settings: Settings,
  ) {}
}

export interface TurnOrigin {
  id: string;
  http: RequestHead;
  audience: Pick<Audience, 'takesEvents' | 'event'>;
}

/** For work that shows no events and asks no questions of its own. */
export const NOBODY: TurnOrigin['audience'] = { takesEvents: false, event: () => {} };

const OVER = new Fault('cancelled', 'The turn ended while this ran.');

/** Audited work for one user, such as an answer or an action. It can be stopped, and has one ending. */
export abstract class Turn<Result = unknown> {
  readonly id: string;
  readonly userId: string;
  readonly keyId?: string;
  readonly questions: Questions;
  protected readonly ledger: Ledger;
  private readonly http: RequestHead;
  private readonly aborted: Promise<never>;
  private readonly opened: Sessions[] = [];
  private reject!: (reason: Fault) => void;
  private ending?: Fault;

  constructor(
    { id, http, audience }: TurnOrigin,
    protected readonly services: TurnServices,
    /** Those of another turn, for work that is part of it. */
    questions?: Questions,
  ) {
    const { settings } = services;
    this.id = id;
    this.http = headOf(http);
    this.userId = http.caller!.id;
    this.keyId = http.caller!.key?.id;
    this.ledger = new Ledger(services, id, traceOf(http.headers), actorOf(http.caller!, http));
    this.questions =
      questions ?? new Questions(audience, settings.PENSTOCK_QUESTION_TIMEOUT_SECONDS, this.ledger);
    this.aborted = new Promise((_, reject) => (this.reject = reject));
    this.aborted.catch(() => {});
  }

  get mayHaveActed(): boolean {
    return this.opened.some(({ scope }) => scope.root.mayHaveActed);
  }

  /** Settles only after every outcome has been committed. */
  async run(): Promise<Result> {
    const seconds = this.services.settings.PENSTOCK_TURN_TIMEOUT_SECONDS;
    const deadline = setTimeout(() => this.abort(overdue(seconds)), seconds * 1000);
    try {
      this.refuseOnceEnded();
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
    for (const sessions of this.opened) sessions.close(reason, reason !== OVER);
  }

  protected abstract perform(): Promise<Result>;

  protected refuseOnceEnded(): void {
    if (this.ending) throw this.ending;
  }

  protected openSessions(
    context: TurnContext,
    conversation: ChatRequest,
    scope: Scope = scopeOf(context, conversation, this.http, this.services.settings),
  ): Sessions {
    this.refuseOnceEnded();
    const sessions = new Sessions(
      this.services,
      scope,
      this.questions,
      context,
      conversation,
      (plugins) => this.ledger.markUnconfined(plugins.map(({ plugin }) => plugin.id)),
    );
    this.opened.push(sessions);
    return sessions;
  }

  protected toolboxParts(sessions: Sessions): ToolboxParts {
    const { ledger, currentPlans, services } = this;
    return { sessions, ledger, currentPlans, limits: services.settings };
  }

  protected readonly currentPlans = (): Promise<Plans> =>
    this.services.planner.plansFor(this.http, this.services.snapshots.current);
}

function overdue(seconds: number): Fault {
  return new Fault('timeout', `The turn took over ${seconds} s (PENSTOCK_TURN_TIMEOUT_SECONDS).`);
}
