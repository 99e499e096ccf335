import { parsedJson } from '@penstock/protocol';
import { z } from 'zod';

import { type Identity, identityIn } from './subjects.ts';

const SILENT_TICKS_ALLOWED = 3;
/** A worker could otherwise fill the API's memory with names. */
const MOST_WORKERS = 10_000;

const report = z.object({
  id: z.string().regex(/^\w{1,32}$/),
  host: z.string().max(255),
  version: z.string().max(64),
  sessions: z.int(),
  /** A worker that is `full` or `leaving` gets sessions only while none is `ready`. */
  state: z.enum(['ready', 'full', 'leaving']),
  services: z.array(z.string().max(64)).max(32),
});
export type Report = z.infer<typeof report>;
export type Presence = Report & Identity;

/** The workers that have lately said that they are there. It is advice: any of it may be stale. */
export class Roster {
  private readonly heard = new Map<string, Presence & { silentTicks: number }>();
  /** How many are not `ready`. Usually none, and then NATS chooses. */
  private unready = 0;

  get workers(): Presence[] {
    return [...this.heard.values()].map(({ silentTicks, ...presence }) => presence);
  }

  /** The subject names the sender's role and pool, and NATS lets nobody else use it. */
  hear(bytes: Uint8Array, subject: string): void {
    const said = report.parse(parsedJson(Buffer.from(bytes).toString()));
    const key = `${subject} ${said.id}`;
    if (this.heard.size >= MOST_WORKERS && !this.heard.has(key)) return;
    this.heard.set(key, { ...said, ...identityIn(subject), silentTicks: 0 });
    this.count();
  }

  /** The id of a worker for the next session, or undefined where any will do. */
  choose(service: string, pool: string): string | undefined {
    if (this.unready === 0) return undefined;
    const all = [...this.heard.values()].filter(
      (worker) => worker.pool === pool && worker.services.includes(service),
    );
    const ready = all.filter(({ state }) => state === 'ready');
    if (ready.length === all.length) return undefined;
    const candidates = ready.length > 0 ? ready : all.filter(({ state }) => state === 'full');
    // Counted at once, or a burst would all go to the one that reported the fewest.
    const [freest] = candidates.toSorted((a, b) => a.sessions - b.sessions);
    if (freest) freest.sessions++;
    return freest?.id;
  }

  forget(id: string): void {
    for (const [key, worker] of this.heard) if (worker.id === id) this.heard.delete(key);
    this.count();
  }

  tick(): void {
    for (const [key, worker] of this.heard) {
      if (++worker.silentTicks > SILENT_TICKS_ALLOWED) this.heard.delete(key);
    }
    this.count();
  }

  private count(): void {
    this.unready = [...this.heard.values()].filter(({ state }) => state !== 'ready').length;
  }
}
