import { connect, type Socket } from 'node:net';
import { pipeline } from 'node:stream/promises';

import { log } from '@penstock/logging';

import type { Launch } from '../contract.ts';
import { refuse, type Verdict } from '../supervisor/messages.ts';
import { parseSocketAddress } from './addresses.ts';
import type { Gateway } from './gateway.ts';
import {
  authority,
  covers,
  type Destination,
  type Grant,
  mayLookUp,
  narrowestGrant,
  parseGrant,
} from './grants.ts';
import { DNS_PORT, type Lookup, Names } from './names.ts';
import { type Proxies, proxyFor, tunnel } from './proxy.ts';

export interface Network {
  gateway: Gateway;
  lookup: Lookup;
  proxies: Proxies;
  certificates?: string;
}

/** Each costs the worker a descriptor or two. */
const MOST_SERVED = 512;
const LOOPBACK = '127.0.0.1';

function hostOf(destination: Destination): string {
  return destination.name ?? String(destination.address);
}

/** Decides where one sandbox's connections go. */
export class Egress {
  private readonly grants: Grant[];
  private readonly names: Names;
  private readonly served = new Set<Socket>();

  constructor(
    private readonly network: Network,
    private readonly request: Pick<Launch, 'egress' | 'door' | 'onConnection'>,
  ) {
    const { lookup, proxies } = network;
    this.grants = request.egress.map(parseGrant);
    this.names = new Names({
      lookup,
      mayLookUp: (name) => mayLookUp(this.grants, name),
      proxied: !!(proxies.HTTPS_PROXY ?? proxies.HTTP_PROXY),
    });
  }

  connect(socketAddress: Buffer): Verdict {
    const wanted = parseSocketAddress(socketAddress);
    if (!wanted) return refuse('EAFNOSUPPORT');
    if (wanted.port === DNS_PORT) return this.serve((socket) => this.names.serve(socket));
    if (wanted.port === this.request.door && String(wanted.address) === LOOPBACK) {
      // Relayed, so that these connections count towards the most that one sandbox may hold.
      const door = { host: LOOPBACK, port: wanted.port, noDelay: true };
      return this.serve((socket) => pipeline(socket, connect(door), socket));
    }

    const meanings = this.names.destinations(wanted.address, wanted.port);
    for (const destination of meanings) {
      const grant = this.grants.find((each) => covers(each, destination));
      if (!grant) continue;
      this.report(destination, true, grant.text);
      return this.route(destination);
    }
    this.report(meanings[0], false, narrowestGrant(meanings[0]));
    return refuse('EACCES');
  }

  close(): void {
    for (const socket of this.served) socket.destroy();
  }

  private report(destination: Destination, allowed: boolean, grant: string): void {
    const { port } = destination;
    this.request.onConnection?.({ host: hostOf(destination), port, allowed, grant });
  }

  private route(destination: Destination): Verdict {
    const { address, port } = destination;
    const proxy = proxyFor(this.network.proxies, destination);
    if (!proxy) {
      if (!address) return refuse('EHOSTUNREACH');
      return { verdict: 'connect', route: { address: address.toString(), port } };
    }
    const target = authority(hostOf(destination), port);
    return this.serve((socket) =>
      tunnel(socket, proxy, target, this.network.certificates).catch((error: unknown) => {
        log.warn(
          { target, reason: String(error) },
          "The proxy did not carry a plugin's connection",
        );
      }),
    );
  }

  private serve(handle: (socket: Socket) => Promise<void>): Verdict {
    if (this.served.size >= MOST_SERVED) return refuse('ENOBUFS');
    const route = this.network.gateway.expect((socket) => {
      this.served.add(socket);
      const done = (): void => void this.served.delete(socket.destroy());
      handle(socket).then(done, done);
    });
    return { verdict: 'connect', route };
  }
}
