import { Fault, type Frame, type Methods } from '@penstock/protocol';
import { type Carrier, type Outbox, type Pace, Session } from '@penstock/rpc';

import type { Entry } from './packets.ts';

/** Counted in this process's own ticks, so that its own stalls are not blamed on the other side. */
const SILENT_TICKS_ALLOWED = 6;

export const LOST = new Fault('worker_lost', 'The connection to a worker was lost.');

/** Carries one session over the bus. It ends the session if a frame or the other side goes missing. */
export class Link<
  Theirs extends Methods = Methods,
  Ours extends Methods = Methods,
> implements Carrier {
  readonly blame = 'internal';
  readonly session: Session<Theirs, Ours>;
  /** Entries that wait to learn which process took the session. */
  readonly held: string[] = [];
  private outbox?: Outbox;
  private sent = 0;
  private received = 0;
  private silentTicks = 0;

  constructor(
    readonly number: number,
    theirs: Theirs,
    ours: Ours,
  ) {
    this.session = new Session(this, theirs, ours);
  }

  connect(outbox: Outbox): void {
    this.outbox = outbox;
    for (const entry of this.held.splice(0)) outbox.add(entry, 'prompt');
  }

  send(frame: Frame, pace: Pace): number {
    const entry = JSON.stringify([this.number, this.sent, frame]);
    this.sent++;
    if (this.outbox) this.outbox.add(entry, pace);
    else this.held.push(entry);
    return entry.length;
  }

  receive([, position, frame]: Entry): void {
    this.silentTicks = 0;
    if (position !== this.received) return this.session.close(LOST);
    if (!frame) return;
    this.received++;
    this.session.receive(frame);
  }

  beat(): void {
    this.outbox?.add(`[${this.number},${this.sent}]`, 'lazy');
  }

  tick(): void {
    if (++this.silentTicks > SILENT_TICKS_ALLOWED) this.session.close(LOST);
    else this.beat();
  }
}
