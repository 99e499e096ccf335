import { once } from 'node:events';
import { createServer, type IncomingMessage, type ServerResponse } from 'node:http';
import type { AddressInfo } from 'node:net';

/** A third party's HTTP server, on a free loopback port. */
export abstract class LoopbackServer {
  private readonly server = createServer((request, reply) => void this.serve(request, reply));

  static async start<Server extends LoopbackServer>(this: new () => Server): Promise<Server> {
    const started = new this();
    await once(started.server.listen(0, '127.0.0.1'), 'listening');
    return started;
  }

  get host(): string {
    return `127.0.0.1:${(this.server.address() as AddressInfo).port}`;
  }

  close(): void {
    this.server.close().closeAllConnections();
  }

  protected abstract serve(request: IncomingMessage, reply: ServerResponse): Promise<void> | void;
}
