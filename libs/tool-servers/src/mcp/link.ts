import type { Transport } from '@modelcontextprotocol/client';
import type { Fault, JsonObject, ServerReport } from '@penstock/protocol';
import type { Sandbox } from '@penstock/sandbox';
import type { Settings } from '@penstock/settings';

import type { Http } from '../http.ts';

/** What a worker has for reaching servers. */
export interface Means {
  settings: Settings;
  sandbox: Sandbox;
  http: Http;
}

/** A transport, and what differs between transports. */
export interface Link {
  transport: Transport;
  /** Whether the server could have forgotten the session without a word. */
  canExpire(): boolean;
  /** Tells the server that the session is over. */
  takeLeave?(): Promise<void>;
  /** What the audit should know, of all that has happened since it was last asked. */
  takeDetail?(): JsonObject;
}

export interface Watcher {
  report(report: ServerReport): void;
  /** The session is of no more use. */
  fail(fault: Fault): void;
}
