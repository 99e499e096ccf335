import { once } from 'node:events';
import { createServer, type IncomingHttpHeaders, type ServerResponse } from 'node:http';
import type { AddressInfo } from 'node:net';
import { buffer } from 'node:stream/consumers';

export interface Heard {
  method: string;
  url: string;
  headers: IncomingHttpHeaders;
  body: Buffer;
}

export interface HttpStandIn {
  url: string;
  requests: Heard[];
  close(): void;
}

type Respond = (request: Heard, response: ServerResponse) => unknown;

/** A third party's HTTP server on loopback, which remembers its requests. */
export async function startHttpStandIn(
  respond: Respond = (_, response) => response.end('ok'),
): Promise<HttpStandIn> {
  const requests: Heard[] = [];
  const server = createServer((request, response) => {
    const { method = '', url = '', headers } = request;
    buffer(request)
      .then((body) => {
        requests.push({ method, url, headers, body });
        return respond(requests.at(-1)!, response);
      })
      .catch(() => response.destroy());
  });
  await once(server.listen(0, '127.0.0.1').unref(), 'listening');
  const url = `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
  return { url, requests, close: () => server.close().closeAllConnections() };
}

/**
 * For `node --import`, before a third party's server that would listen on every interface. It gets
 * `LOOPBACK_PORT` or a free port on loopback instead, bound at once as it expects, and tells its
 * parent which.
 */
export const ON_LOOPBACK = `data:text/javascript,
  import { Server, _createServerHandle } from 'node:net';
  const { listen } = Server.prototype;
  Server.prototype.listen = function (...given) {
    this.once('listening', () => process.send && process.send(this.address().port));
    const ready = given.filter((one) => typeof one === 'function');
    for (const listener of ready) this.once('listening', listener);
    return listen.call(this, _createServerHandle('127.0.0.1', Number(process.env.LOOPBACK_PORT || 0), 4));
  };`;
