import { randomBytes, randomInt } from 'node:crypto';

import { log } from '@penstock/logging';
import { Fault, type Service } from '@penstock/protocol';
import type { Handlers, OutboxOptions, Session } from '@penstock/rpc';

import { Link } from './link.ts';
import { type Entry, fragmentsOf, readEntries, readFragment } from './packets.ts';
import { Peer } from './peer.ts';
import { type Report, Roster } from './roster.ts';
import {
  ALL_PRESENCE,
  type Identity,
  inboxSubject,
  presenceSubject,
  serviceSubject,
} from './subjects.ts';
import type { Receiver, Wire } from './wire.ts';

export type ClientSession<S extends Service> = Session<S['server'], S['client']>;
export type ServerSession<S extends Service> = Session<S['client'], S['server']>;

/** A session that no server has answered yet. */
interface Opening {
  link: Link;
  unheard(): Fault;
  /** Set while it is on its way to one chosen worker, which may be gone. */
  redirect?(): void;
  onAnswer?(): void;
}

const TICK_MS = 1000;
const MAX_BYTES_PER_CHARACTER = 3;

/**
 * Sessions between services. Opening one picks any server of a pool; from then on its frames go
 * straight between the two processes' inboxes, whole and in order, or else the session ends.
 */
export class Bus {
  readonly id = `p${randomBytes(12).toString('hex')}`;
  /** Only the API keeps one. */
  readonly roster = new Roster();
  private readonly address: string;
  private readonly peers = new Map<string, Peer>();
  private readonly opening = new Map<number, Opening>();
  private readonly ticker = setInterval(() => this.tick(), TICK_MS).unref();
  private readonly stops: (() => void)[];
  private lastSession = 0;

  constructor(
    private readonly wire: Wire,
    readonly identity: Identity,
    private readonly batching: OutboxOptions = {},
  ) {
    this.address = `${identity.role}.${identity.pool}.${this.id}`;
    this.stops = [wire.listen(inboxSubject(this.address, '*'), guarded(this.receive.bind(this)))];
    if (identity.role === 'api') {
      this.stops.push(wire.listen(ALL_PRESENCE, guarded(this.roster.hear.bind(this.roster))));
    }
  }

  get isShared(): boolean {
    return this.wire.isShared;
  }

  /** The calls of a session that nobody takes fail with `no_worker`. */
  open<S extends Service>(
    service: S,
    pool: string,
    handlers: Handlers<S['client']>,
    traceparent?: string,
  ): ClientSession<S> {
    // Unguessable, because whoever answers with this number gets the session.
    this.lastSession = randomInt(1, 2 ** 48);
    const link = new Link<S['server'], S['client']>(
      this.lastSession,
      service.server,
      service.client,
    );
    const unheard = (): Fault =>
      new Fault('no_worker', `No worker is serving ${service.name} in the pool "${pool}".`);
    this.opening.set(link.number, { link: link as Link, unheard });
    link.session.onEnd(() => this.opening.delete(link.number));
    // Deferred, so that the first frames travel with the opening.
    setImmediate(() => this.announce(link as Link, service, pool, traceparent));
    return link.session.serve(handlers);
  }

  /** Whether any server of a pool takes a session. */
  isServed({ name }: Service, pool: string): Promise<boolean> {
    const session = this.open({ name, server: {}, client: {} }, pool, {});
    return new Promise((resolve) => {
      session.onEnd(() => resolve(false));
      this.opening.get(this.lastSession)!.onAnswer = () => {
        resolve(true);
        session.close();
      };
    });
  }

  /** Takes a share of a pool's sessions, until the returned function is called. */
  async listen<S extends Service>(
    service: S,
    pool: string,
    accept: (session: ServerSession<S>, traceparent?: string) => void,
  ): Promise<() => void> {
    const onOpening: Receiver = (bytes) => {
      const { from, body, traceparent } = readFragment(bytes);
      const entries = readEntries(body);
      const link = new Link<S['client'], S['server']>(
        -entries[0]![0],
        service.client,
        service.server,
      );
      this.peer(from)
        .adopt(link as Link)
        .beat();
      accept(link.session, traceparent);
      for (const entry of entries) link.receive(entry);
    };
    const subject = serviceSubject(service, pool);
    const stop = this.wire.listen(subject, guarded(onOpening), { shared: true });
    await this.wire.flush();
    return stop;
  }

  /** Tells the API's replicas how this worker is. */
  report(report: Omit<Report, 'id'>): void {
    const bytes = Buffer.from(JSON.stringify({ ...report, id: this.id }));
    this.wire.publish(presenceSubject(this.identity), bytes, inboxSubject(this.address, 'unheard'));
  }

  close(): void {
    clearInterval(this.ticker);
    for (const stop of this.stops) stop();
    for (const { link } of this.opening.values()) link.session.close();
    for (const peer of this.peers.values()) {
      for (const link of peer.links.values()) link.session.close();
      peer.outbox.flush();
    }
  }

  private announce(link: Link, service: Service, pool: string, traceparent?: string): void {
    const opening = this.opening.get(link.number);
    if (!opening) return;
    // Fragments of one packet would reach different servers, so large frames follow later.
    const length = link.held.reduce((sum, entry) => sum + entry.length + 1, 0);
    const fits = length * MAX_BYTES_PER_CHARACTER < this.wire.maxPayload / 2;
    const entries = [`[${link.number},0]`, ...(fits ? link.held.splice(0) : [])];
    const sendTo = (place: string): void =>
      this.publish(serviceSubject(service, place), entries, String(link.number), traceparent);

    const worker = this.roster.choose(service.name, pool);
    if (!worker) return sendTo(pool);
    // A bounce proves that nobody got it, so sending it again runs nothing twice.
    opening.redirect = () => {
      opening.redirect = undefined;
      this.roster.forget(worker);
      sendTo(pool);
    };
    sendTo(`${pool}.${worker}`);
  }

  /** If nobody hears it, an empty message comes back with `bounce` as its topic. */
  private publish(subject: string, entries: string[], bounce: string, traceparent?: string): void {
    for (const fragment of fragmentsOf(this.address, entries, this.wire.maxPayload, traceparent)) {
      this.wire.publish(subject, fragment, inboxSubject(this.address, bounce));
    }
  }

  private receive(bytes: Uint8Array, subject: string): void {
    if (bytes.length === 0) return this.bounced(subject.slice(subject.lastIndexOf('.') + 1));
    const fragment = readFragment(bytes);
    const peer = this.peer(fragment.from);
    for (const entry of peer.reassembly.add(fragment)) this.deliver(peer, entry);
  }

  private bounced(sessionOrPeer: string): void {
    const opening = this.opening.get(Number(sessionOrPeer));
    if (opening?.redirect) return opening.redirect();
    opening?.link.session.end(opening.unheard());
    this.peers.get(sessionOrPeer.replaceAll('~', '.'))?.lose();
  }

  private deliver(peer: Peer, entry: Entry): void {
    const [number, , frame] = entry;
    const link = peer.links.get(number) ?? this.answered(-number, peer);
    if (link) link.receive(entry);
    else if (frame?.[0] !== 'close') peer.refuse(number);
  }

  private answered(number: number, peer: Peer): Link | undefined {
    const opening = this.opening.get(number);
    if (!opening) return undefined;
    this.opening.delete(number);
    peer.adopt(opening.link);
    opening.onAnswer?.();
    return opening.link;
  }

  private peer(address: string): Peer {
    let peer = this.peers.get(address);
    if (!peer) {
      // A topic is one token of a subject, so it can hold no dot.
      const bounce = address.replaceAll('.', '~');
      peer = new Peer(
        (entries) => this.publish(inboxSubject(address, 'in'), entries, bounce),
        this.batching,
      );
      this.peers.set(address, peer);
    }
    return peer;
  }

  private tick(): void {
    this.roster.tick();
    for (const { link } of this.opening.values()) link.tick();
    for (const [address, peer] of this.peers) {
      peer.tick();
      if (peer.forgettable) this.peers.delete(address);
    }
  }
}

/** An exception in the wire's callback would take the whole connection with it. */
function guarded(receive: Receiver): Receiver {
  return (bytes, subject) => {
    try {
      receive(bytes, subject);
    } catch (error) {
      log.warn({ subject, reason: String(error) }, 'Dropped a malformed message');
    }
  };
}
