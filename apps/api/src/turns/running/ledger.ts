import {
  type Actor,
  type AuditEntry,
  type AuditEvent,
  type AuditLog,
  ended,
  type Ending,
  entryOf,
} from '@penstock/audit';
import { Fault, type FaultData, type JsonObject } from '@penstock/protocol';

import type { Evidence } from '../../audit/evidence.ts';
import type { Trace } from '../../http/trace.ts';
import type { Snapshots } from '../../snapshots/snapshots.ts';
import type { StepTelemetry } from './telemetry.ts';

/** Something that a turn does, and that the audit records. */
export type Step = Omit<AuditEvent, 'actor' | 'turnId'>;

/** A plugin or a source of tools, as the audit names it. */
export interface Author {
  step(action: string, hook: string, detail?: JsonObject): Step;
}

const NOT_RUN: Ending = {
  fault: { code: 'cancelled', message: 'The turn ended before this ran.' },
  detail: { effect: 'none' },
};
const INTERRUPTED: FaultData = { code: 'cancelled', message: 'The turn ended while this ran.' };

/** A step whose intent has been committed, and which may now run. */
export class Run {
  startedAt = performance.now();
  /** Added to the record, however the step ends. */
  detail: JsonObject = {};
  ending?: Ending;

  constructor(readonly intent: AuditEntry) {}

  /** May be called again and again, as for a stream hook: times add up, and the first fault stays. */
  tally(durationMs: number, fault?: FaultData): void {
    const { durationMs: before = 0, fault: first = fault } = this.ending ?? {};
    this.ending = { durationMs: before + durationMs, fault: first };
  }

  end(fault?: FaultData): void {
    this.tally(performance.now() - this.startedAt, fault);
  }

  skip(): void {
    this.ending ??= NOT_RUN;
  }
}

interface LedgerServices {
  audit: AuditLog;
  snapshots: Snapshots;
  evidence: Evidence;
  telemetry: StepTelemetry;
}

/** One turn's audit. Intents are committed ahead and in groups; a step without one commits its own. */
export class Ledger {
  private readonly intents: AuditEntry[] = [];
  private runs: Run[] = [];
  private readonly commits = new Set<Promise<unknown>>();
  private readonly unconfined = new Set<string | undefined>();
  /** Makes a time of day of `performance.now()`, alike for all steps, so that they keep their order. */
  private readonly clockOffset = Date.now() - performance.now();
  private settled = false;

  constructor(
    private readonly services: LedgerServices,
    private readonly turnId: string,
    private readonly trace: Trace,
    public actor: Actor,
  ) {}

  get evidence(): Evidence {
    return this.services.evidence;
  }

  /**
   * Commits the intent to take these steps. Given an epoch that is no longer the current one, it
   * stores nothing and resolves to false.
   */
  async intend(steps: Step[], epoch?: number): Promise<boolean> {
    const entries = steps.map((step) => entryOf(this.eventOf(step), 'started'));
    const commit = this.store(entries, epoch).then((stored) => {
      if (stored) this.intents.push(...entries);
      return stored;
    });
    this.commits.add(commit);
    return commit;
  }

  /** Commits what is over as soon as it has happened, under the same condition as `intend`. */
  record(steps: Step[], ending: Ending, epoch?: number): Promise<boolean> {
    const entries = steps.map((step) => ended(entryOf(this.eventOf(step), 'started'), ending));
    return this.store(entries, epoch);
  }

  async begin(steps: Step[]): Promise<Run[]> {
    const runs = steps.map((step) => this.claim(step));
    const missing = steps.filter((_, position) => !runs[position]);
    if (missing.length === 0) return runs as Run[];
    await this.intend(missing);
    const late = await this.begin(missing);
    return runs.map((run) => run ?? late.shift()!);
  }

  /** These plugins run on a worker whose sandbox is off. */
  markUnconfined(pluginIds: string[]): void {
    for (const id of pluginIds) this.unconfined.add(id);
  }

  /** Commits every outcome. What is still running is recorded as having met `fault`. */
  async settle(fault = INTERRUPTED): Promise<void> {
    this.settled = true;
    await Promise.allSettled(this.commits);
    for (const run of this.runs) if (!run.ending) run.end(fault);
    const unused = this.intents.splice(0).map((intent) => ended(intent, NOT_RUN));
    const outcomes = [...this.takeOutcomes(() => true), ...unused];
    if (outcomes.length > 0) await this.services.audit.close(outcomes);
  }

  private claim(step: Step): Run | undefined {
    this.refuseOnceSettled();
    const position = this.intents.findIndex((intent) => isFor(intent, step));
    if (position < 0) return undefined;
    const run = new Run(this.intents.splice(position, 1)[0]!);
    this.runs.push(run);
    return run;
  }

  /** Outcomes known by now travel in the same commit, so that a crash does not lose them. */
  private async store(entries: AuditEntry[], epoch?: number): Promise<boolean> {
    this.refuseOnceSettled();
    const known = this.takeOutcomes(({ intent, ending }) => !!ending && intent.hook !== 'stream');
    const [current] = await Promise.all([
      this.services.audit.open(entries, epoch),
      known.length > 0 && this.services.audit.close(known),
    ]);
    this.services.snapshots.observe(current);
    return epoch === undefined || epoch === current;
  }

  private takeOutcomes(isOver: (run: Run) => boolean): AuditEntry[] {
    const over = this.runs.filter(isOver);
    this.runs = this.runs.filter((run) => !isOver(run));
    return over.map(({ intent, ending, detail, startedAt }) => {
      const sandbox = this.unconfined.has(intent.pluginId) ? 'off' : detail.sandbox;
      // A record's `time` is its intent's, which may have been committed long before.
      const delay = Math.max(0, this.clockOffset + startedAt - Date.parse(intent.time));
      const outcome = ended(intent, {
        ...ending,
        detail: { ...detail, ...ending?.detail, sandbox, delay_ms: Number(delay.toFixed(2)) },
      });
      this.services.telemetry.observe(outcome, startedAt, this.trace);
      return outcome;
    });
  }

  private refuseOnceSettled(): void {
    if (this.settled) throw Fault.of(INTERRUPTED);
  }

  private eventOf(step: Step): AuditEvent {
    return { ...step, turnId: this.turnId, traceId: this.trace.id, actor: this.actor };
  }
}

function isFor(intent: AuditEntry, step: Step): boolean {
  return (
    intent.action === step.action &&
    intent.pluginId === step.pluginId &&
    intent.pluginVersion === step.pluginVersion &&
    intent.hook === step.hook &&
    intent.detail?.model === step.detail?.model &&
    intent.detail?.connection_id === step.detail?.connection_id &&
    intent.detail?.input === step.detail?.input
  );
}
