import { once } from 'node:events';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';

import { type Gate, gate } from './model/steps.ts';

/** The world outside Penstock: plugins `tell` it what they do, which makes a side effect visible. */
export class Witness {
  heard: string[] = [];
  /** Words whose teller hung up while they were held. */
  abandoned: string[] = [];
  private readonly gates = new Map<string, Gate>();
  private readonly server = createServer((request, response) => {
    const word = decodeURIComponent(request.url!.slice(1));
    this.heard.push(word);
    response.on('close', () => response.writableEnded || this.abandoned.push(word));
    void Promise.resolve(this.gates.get(word)?.(response)).then(() => response.end());
  });

  static async start(): Promise<Witness> {
    const witness = new Witness();
    await once(witness.server.listen(0, '127.0.0.1'), 'listening');
    return witness;
  }

  get host(): string {
    return `127.0.0.1:${(this.server.address() as AddressInfo).port}`;
  }

  /** Defines `tell(word)`. It goes after a plugin's source, which so keeps its line numbers. */
  get python(): string {
    return `
def tell(word):
    import urllib.parse, urllib.request
    urllib.request.urlopen("http://${this.host}/" + urllib.parse.quote(word)).close()
`;
  }

  /** Blocks every `tell` of this word until the gate is opened. */
  hold(word: string): Gate {
    const held = gate();
    this.gates.set(word, held);
    return held;
  }

  reset(): void {
    for (const held of this.gates.values()) held.open();
    this.gates.clear();
    this.heard = [];
    this.abandoned = [];
  }

  close(): void {
    this.server.close().closeAllConnections();
  }
}
