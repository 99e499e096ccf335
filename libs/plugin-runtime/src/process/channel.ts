import type { Duplex } from 'node:stream';

import { Fault, frame, hostMethods, workerMethods } from '@penstock/protocol';
import { type Carrier, Outbox, type Pace, Session } from '@penstock/rpc';
import { z } from 'zod';

import { readLines } from './lines.ts';

export type HostSession = Session<typeof hostMethods, typeof workerMethods>;

const QUIET_MS = 25;

const line = z.compile(z.tuple([z.int(), frame]), { strict: true });

export interface ChannelLimit {
  maxLineBytes: number;
  exceeded(): Fault;
}

/** The sessions with one plugin's process, as lines of JSON on a socket. */
export class Channel {
  private readonly sessions = new Map<number, HostSession>();
  private readonly outbox = new Outbox((lines) => {
    if (!this.ending) this.socket.write(`${lines.join('\n')}\n`);
  });
  private lastSession = 0;
  private ending?: Fault;
  private heardAt = 0;

  constructor(
    private readonly socket: Duplex,
    limit: ChannelLimit,
    private readonly onBroken: (fault: Fault) => void,
  ) {
    // A write fails only because the process has ended, and its exit tells why.
    socket.on('error', () => {}).on('data', () => (this.heardAt = performance.now()));
    readLines(socket, {
      maxBytes: limit.maxLineBytes,
      onLine: (text) => this.receive(text),
      onOverflow: () => onBroken(limit.exceeded()),
    });
  }

  get isQuiet(): boolean {
    return performance.now() - this.heardAt > QUIET_MS;
  }

  open(): HostSession {
    const number = ++this.lastSession;
    const carrier: Carrier = {
      blame: 'plugin_error',
      send: (sent, pace) => this.write(JSON.stringify([number, sent]), pace),
    };
    const session = new Session(carrier, hostMethods, workerMethods);
    this.sessions.set(number, session);
    session.onEnd(() => this.sessions.delete(number));
    if (this.ending) session.end(this.ending);
    return session;
  }

  end(reason: Fault): void {
    this.ending = reason;
    for (const session of this.sessions.values()) session.end(reason);
    this.socket.destroy();
  }

  private receive(text: string): void {
    let received: z.infer<typeof line>;
    try {
      received = line.parse(JSON.parse(text));
    } catch {
      return this.onBroken(new Fault('plugin_crashed', 'Its process sent a malformed message.'));
    }
    this.sessions.get(received[0])?.receive(received[1]);
  }

  private write(text: string, pace: Pace): number {
    // Only the end of a session is lazy here, and the next session's first frame takes it along.
    this.outbox.add(text, pace === 'lazy' ? 'idle' : pace);
    return text.length;
  }
}
