import { randomUUID } from 'node:crypto';

import type { JsonObject, PluginEvent } from '@penstock/protocol';
import type { Audience } from '@penstock/turn';

import type { Author, Ledger } from './ledger.ts';

const UNANSWERED = Symbol('unanswered');

/** What plugins ask the user during one turn. Whatever goes unanswered is a no. */
export class Questions {
  private readonly pending = new Map<string, (value: unknown) => void>();

  constructor(
    private readonly audience: Pick<Audience, 'takesEvents' | 'event'>,
    private readonly patienceSeconds: number,
    private readonly ledger: Ledger,
  ) {}

  /** The question is audited before it is put, and the answer before the plugin can act on it. */
  async ask(asker: Author, question: PluginEvent, signal: AbortSignal): Promise<unknown> {
    const { ledger } = this;
    const { type, data } = question;
    const record = (action: string, detail: JsonObject): Promise<unknown> =>
      ledger.record([asker.step(action, type.slice(0, 200), detail)], {});
    await record('question.ask', { input: ledger.evidence.quoting(JSON.stringify(data ?? null)) });
    const value = await this.put(question, signal);

    const answered = value !== UNANSWERED;
    // To a plugin that tests for truth, "no" and {"error": …} would both be a yes.
    const confirmed = type === 'confirmation' ? value === true : undefined;
    // An answer can be a password, so it is never quoted.
    await record('question.answer', {
      answered,
      confirmed,
      output: answered ? ledger.evidence.of(value) : undefined,
    });
    return confirmed ?? (answered && value);
  }

  private async put(question: PluginEvent, signal: AbortSignal): Promise<unknown> {
    if (!this.audience.takesEvents || signal.aborted) return UNANSWERED;
    const id = randomUUID();
    const giveUp = (): boolean => this.answer(id, UNANSWERED);
    const timer = setTimeout(giveUp, this.patienceSeconds * 1000);
    signal.addEventListener('abort', giveUp, { once: true });

    const value = await new Promise((resolve) => {
      this.pending.set(id, resolve);
      // Events that came before the question get to go first.
      setImmediate(() => this.isOpen(id) && void this.audience.event({ ...question, call_id: id }));
    });
    clearTimeout(timer);
    return value;
  }

  isOpen(id: string): boolean {
    return this.pending.has(id);
  }

  /** Whether there was such a question. Only the first answer counts. */
  answer(id: string, value: unknown): boolean {
    this.pending.get(id)?.(value);
    return this.pending.delete(id);
  }
}
