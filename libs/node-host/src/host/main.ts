// The life of a TypeScript plugin's process: it serves descriptor 3, and ends when that closes.
import { Socket } from 'node:net';
import { createInterface } from 'node:readline';

import { type Frame, hostMethods, workerMethods } from '@penstock/protocol';
import { type Carrier, Outbox, Session } from '@penstock/rpc';

import type { WorkerSession } from './calls/turn.ts';
import { Host } from './host.ts';

const CHANNEL_DESCRIPTOR = 3;

const [packages] = process.argv.slice(2);
const host = new Host(packages);
const socket = new Socket({ fd: CHANNEL_DESCRIPTOR });
const outbox = new Outbox((lines) => socket.write(`${lines.join('\n')}\n`));
const sessions = new Map<number, WorkerSession>();

function open(number: number): WorkerSession {
  const carrier: Carrier = {
    blame: 'plugin_error',
    send(frame) {
      const line = JSON.stringify([number, frame]);
      outbox.add(line, 'prompt');
      return line.length;
    },
  };
  const session = new Session(carrier, workerMethods, hostMethods);
  sessions.set(number, session);
  session.onEnd(() => sessions.delete(number));
  return session.serve(host.handlersFor(session));
}

// Deep enough to reach the author's line from within a library.
Error.stackTraceLimit = 50;

process
  // Ctrl-C reaches the whole process group, but the worker decides when its plugins stop.
  .on('SIGINT', () => {})
  // One turn's forgotten promise must not end the turns of everyone else.
  .on('uncaughtException', (error) => host.report(error));

createInterface({ input: socket })
  .on('line', (line) => {
    const [number, frame] = JSON.parse(line) as [number, Frame];
    (sessions.get(number) ?? open(number)).receive(frame);
  })
  .on('error', () => process.exit())
  .on('close', () => process.exit());
