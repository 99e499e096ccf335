import { once } from 'node:events';
import { type AddressInfo, createServer, type Socket } from 'node:net';

import type { Route } from '../supervisor/messages.ts';
import { newTicket, TICKET_LENGTH } from '../supervisor/ticket.ts';

const PATIENCE_MS = 10_000;

/**
 * A loopback port for the connections that the worker serves itself: name look-ups and tunnels.
 * It admits only the supervisor, by a ticket that works once and that no sandbox ever sees.
 */
export class Gateway {
  private readonly expected = new Map<string, (socket: Socket) => void>();
  private readonly server = createServer({ allowHalfOpen: true, noDelay: true }, (socket) =>
    this.admit(socket),
  );

  static async open(): Promise<Gateway> {
    const gateway = new Gateway();
    await once(gateway.server.listen(0, '127.0.0.1'), 'listening');
    return gateway;
  }

  expect(serve: (socket: Socket) => void): Route {
    const ticket = newTicket();
    this.expected.set(ticket, serve);
    setTimeout(() => this.expected.delete(ticket), PATIENCE_MS).unref();
    const { address, port } = this.server.address() as AddressInfo;
    return { address, port, ticket };
  }

  close(): void {
    this.server.close();
  }

  private admit(socket: Socket): void {
    socket.on('error', () => {}).setTimeout(PATIENCE_MS, () => socket.destroy());
    socket.once('readable', () => {
      const ticket = String(socket.read(TICKET_LENGTH));
      const serve = this.expected.get(ticket);
      this.expected.delete(ticket);
      if (serve) serve(socket.setTimeout(0));
      else socket.destroy();
    });
  }
}
