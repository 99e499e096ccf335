import { once } from 'node:events';
import { createServer, type IncomingMessage, type ServerResponse } from 'node:http';
import type { AddressInfo } from 'node:net';

import type { Bus, ClientSession } from '@penstock/bus';
import {
  CAPABILITY_TOKEN,
  Fault,
  type PlatformAccess,
  type platformCall,
  platformService,
} from '@penstock/protocol';
import type { Handlers, ParamsOf, Served } from '@penstock/rpc';

const NO_TURN = new Fault('forbidden', "The platform's data is within reach only during a turn.");
const NO_TOKEN = 'Send the Authorization header of `__request__`.';

type Body = Handlers<typeof platformService.client>['body'];

/**
 * Plugins' way to the platform. It decides nothing: each call, and each request to its loopback
 * port, goes to the API with the capability that came with it.
 */
export class PlatformDoor {
  port = 0;
  private readonly server = createServer((request, response) => {
    this.relay(request, response).catch((error: unknown) => {
      if (response.headersSent) response.destroy();
      else refuse(response, 503, Fault.from(error).message);
    });
  });

  private constructor(private readonly bus: Bus) {}

  static async open(bus: Bus): Promise<PlatformDoor> {
    const door = new PlatformDoor(bus);
    await once(door.server.listen(0, '127.0.0.1').unref(), 'listening');
    door.port = (door.server.address() as AddressInfo).port;
    return door;
  }

  accessWith(token: string | undefined): PlatformAccess | null {
    return token ? { url: `http://127.0.0.1:${this.port}/`, token } : null;
  }

  async call(
    capability: string | undefined,
    params: ParamsOf<typeof platformCall>,
    served: Served<unknown>,
  ): Promise<unknown> {
    if (!capability) throw NO_TURN;
    const session = this.connect(capability, () => null);
    const options = { signal: served.signal, onItem: (item: unknown) => served.send(item) };
    return session.call('call', { ...params, capability }, options).finally(() => session.close());
  }

  close(): void {
    this.server.close().closeAllConnections();
  }

  private async relay(request: IncomingMessage, response: ServerResponse): Promise<void> {
    const { method = 'GET', url = '/', headers } = request;
    const capability = headers.authorization?.replace(/^Bearer +/i, '') ?? '';
    if (!CAPABILITY_TOKEN.test(capability)) return refuse(response, 401, NO_TOKEN);

    const session = this.connect(capability, async (_, call) => {
      for await (const bytes of request) await call.send((bytes as Buffer).toString('base64'));
      return null;
    });
    response.once('close', () => session.close());
    await session.call(
      'http',
      { capability, method, url, type: headers['content-type'] ?? '' },
      {
        onItem: (item) => {
          if (typeof item !== 'string') {
            return void response.writeHead(item.status, { 'content-type': item.type });
          }
          return new Promise((written) => response.write(item, 'base64', () => written()));
        },
      },
    );
    response.end();
  }

  private connect(capability: string, body: Body): ClientSession<typeof platformService> {
    return this.bus.open(platformService, CAPABILITY_TOKEN.exec(capability)![1]!, { body });
  }
}

function refuse(response: ServerResponse, status: number, detail: string): void {
  response.writeHead(status, { 'content-type': 'application/json' });
  response.end(JSON.stringify({ detail }));
}
