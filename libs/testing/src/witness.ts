import type { IncomingMessage, ServerResponse } from 'node:http';

import { LoopbackServer } from './loopback-server.ts';
import { type Gate, gate } from './model/steps.ts';

/** The world outside Penstock: plugins `tell` it what they do, which makes a side effect visible. */
export class Witness extends LoopbackServer {
  heard: string[] = [];
  /** Words whose teller hung up while they were held. */
  abandoned: string[] = [];
  private readonly gates = new Map<string, Gate>();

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

  protected async serve(request: IncomingMessage, reply: ServerResponse): Promise<void> {
    const word = decodeURIComponent(request.url!.slice(1));
    this.heard.push(word);
    reply.on('close', () => reply.writableEnded || this.abandoned.push(word));
    await this.gates.get(word)?.(reply);
    reply.end();
  }
}
