import { lookup } from 'node:dns/promises';
import type { Socket } from 'node:net';

import dns, { type Answer } from 'dns-packet';
import ipaddr from 'ipaddr.js';
import { LRUCache } from 'lru-cache';
import pLimit from 'p-limit';

import type { Address } from './addresses.ts';
import { type Destination, isHostName } from './grants.ts';

export type Lookup = (name: string) => Promise<string[]>;

export const systemLookup: Lookup = async (name) =>
  (await lookup(name, { all: true })).map(({ address }) => address);

/** Makes glibc ask over TCP, and so through connect(), for each name exactly as it was given. */
export const RESOLVER_VARIABLES = { RES_OPTIONS: 'use-vc ndots:0', LOCALDOMAIN: '.' };
export const DNS_PORT = 53;

const NO_SUCH_NAME = 3;
const LONGEST_EXCHANGE = 2048;
const NAMES_PER_ADDRESS = 16;
const FRESH_MS = 5000;

interface Rules {
  lookup: Lookup;
  mayLookUp(name: string): boolean;
  /** Whether a proxy may know a name that the worker cannot find. */
  proxied: boolean;
}

/**
 * One sandbox's name server. It remembers its answers, so that a connection is judged by name.
 * A name that is not looked up gets a stand-in address, so that the refusal can tell the port too.
 */
export class Names {
  private readonly known = new LRUCache<string, { names: string[]; real: boolean }>({ max: 4096 });
  private readonly recent = new LRUCache<string, Promise<Address[]>>({ max: 256, ttl: FRESH_MS });
  /** Look-ups share Node's few threads with every other sandbox. */
  private readonly inTurn = pLimit(1);
  private standIns = 0;

  constructor(private readonly rules: Rules) {}

  /** What the sandbox may mean by an address, the latest name first. */
  destinations(address: Address, port: number): [Destination, ...Destination[]] {
    const { names = [], real = true } = this.known.get(address.toString()) ?? {};
    const [latest = { address, port }, ...others] = names.map((name): Destination =>
      real ? { name, address, port } : { name, port },
    );
    return [latest, ...others];
  }

  /** Speaks DNS over TCP, where each message follows its length. */
  async serve(socket: Socket): Promise<void> {
    let unread = Buffer.alloc(0);
    for await (const chunk of socket as AsyncIterable<Buffer>) {
      if (socket.bytesRead > LONGEST_EXCHANGE) return;
      unread = Buffer.concat([unread, chunk]);
      while (unread.length >= 2 && unread.length >= 2 + unread.readUInt16BE()) {
        const end = 2 + unread.readUInt16BE();
        socket.write(await this.reply(dns.decode(unread.subarray(2, end))));
        unread = unread.subarray(end);
      }
    }
  }

  private async reply({ id, questions = [] }: dns.Packet): Promise<Buffer> {
    const { name = '', type } = questions[0] ?? {};
    const addresses = await this.resolve(name.toLowerCase());
    const answers = addresses.flatMap((address): Answer[] => {
      const kind = address.kind() === 'ipv4' ? 'A' : 'AAAA';
      return kind === type ? [{ type: kind, name, ttl: 0, data: address.toString() }] : [];
    });
    const flags = dns.RECURSION_AVAILABLE | (addresses.length > 0 ? 0 : NO_SUCH_NAME);
    return dns.streamEncode({ type: 'response', id, flags, questions, answers });
  }

  private async resolve(name: string): Promise<Address[]> {
    if (!isHostName(name)) return [];
    const found = this.recent.get(name) ?? this.find(name);
    this.recent.set(name, found, { noUpdateTTL: true });
    return found;
  }

  private async find(name: string): Promise<Address[]> {
    const permitted = this.rules.mayLookUp(name);
    const found = permitted ? await this.inTurn(this.rules.lookup, name).catch(() => []) : [];
    if (found.length > 0)
      return found.map((text) => this.remember(ipaddr.process(text), name, true));
    if (permitted && !this.rules.proxied) return [];
    // 198.18.0.0/16 is reserved for benchmarks, and routed nowhere.
    const number = ++this.standIns;
    return [
      this.remember(new ipaddr.IPv4([198, 18, (number >> 8) & 255, number & 255]), name, false),
    ];
  }

  private remember(address: Address, name: string, real: boolean): Address {
    const before = this.known.get(address.toString());
    const others = real && before?.real ? before.names.filter((other) => other !== name) : [];
    this.known.set(address.toString(), {
      names: [name, ...others].slice(0, NAMES_PER_ADDRESS),
      real,
    });
    return address;
  }
}
