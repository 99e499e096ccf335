import type { Allowance } from './allowance.ts';
import { allProcesses, type ProcessState } from './processes.ts';

const INTERVAL_MS = 100;

/** Inspects every sandbox on one timer, which runs only while there is one. */
export class Watchdog {
  private readonly watched = new Set<Allowance>();
  private timer?: NodeJS.Timeout;

  add(allowance: Allowance): void {
    this.watched.add(allowance);
    this.timer ??= setInterval(() => this.inspect(), INTERVAL_MS);
  }

  remove(allowance: Allowance): void {
    this.watched.delete(allowance);
    if (this.watched.size > 0) return;
    clearInterval(this.timer);
    this.timer = undefined;
  }

  private inspect(): void {
    let everyone: ProcessState[] | undefined;
    for (const allowance of this.watched) allowance.inspect(() => (everyone ??= allProcesses()));
  }
}
