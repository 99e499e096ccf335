import { randomUUID } from 'node:crypto';

import type { PluginEvent } from '@penstock/protocol';
import type { Audience } from '@penstock/turn';

/** What plugins ask the user during one turn. Whatever goes unanswered is a no. */
export class Questions {
  private readonly pending = new Map<string, (value: unknown) => void>();

  constructor(
    private readonly audience: Pick<Audience, 'takesEvents' | 'event'>,
    private readonly patienceSeconds: number,
  ) {}

  async ask(question: PluginEvent, signal: AbortSignal): Promise<unknown> {
    if (!this.audience.takesEvents) return false;
    const id = randomUUID();
    const giveUp = (): boolean => this.answer(id, false);
    const timer = setTimeout(giveUp, this.patienceSeconds * 1000);
    signal.addEventListener('abort', giveUp, { once: true });

    const value = await new Promise((resolve) => {
      this.pending.set(id, resolve);
      // Events that came before the question get to go first.
      setImmediate(() => this.isOpen(id) && void this.audience.event({ ...question, call_id: id }));
    });
    clearTimeout(timer);
    // To a plugin that tests for truth, "no" and {"error": …} would both be a yes.
    return question.type === 'confirmation' ? value === true : value;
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
