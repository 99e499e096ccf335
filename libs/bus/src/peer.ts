import { Outbox, type OutboxOptions } from '@penstock/rpc';

import { type Link, LOST } from './link.ts';
import { Reassembly } from './packets.ts';

const IDLE_TICKS_KEPT = 30;

/** Another process on the bus, and the sessions that this one has with it. */
export class Peer {
  readonly reassembly = new Reassembly();
  readonly outbox: Outbox;
  /** By the number that the peer's entries carry. */
  readonly links = new Map<number, Link>();
  private idleTicks = 0;

  constructor(publish: (entries: string[]) => void, options: OutboxOptions) {
    this.outbox = new Outbox(publish, options);
  }

  get forgettable(): boolean {
    return this.idleTicks > IDLE_TICKS_KEPT;
  }

  adopt(link: Link): Link {
    this.links.set(-link.number, link);
    link.session.onEnd(() => this.links.delete(-link.number));
    link.connect(this.outbox);
    return link;
  }

  /** Tells the peer to give up a session that has already ended here. */
  refuse(theirNumber: number): void {
    this.outbox.add(`[${-theirNumber},-1,["close"]]`, 'prompt');
  }

  tick(): void {
    this.idleTicks = this.links.size > 0 ? 0 : this.idleTicks + 1;
    for (const link of this.links.values()) link.tick();
  }

  lose(): void {
    for (const link of this.links.values()) link.session.end(LOST);
  }
}
