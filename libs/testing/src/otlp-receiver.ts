import { once } from 'node:events';
import { createServer, type IncomingHttpHeaders } from 'node:http';
import type { AddressInfo } from 'node:net';
import { json } from 'node:stream/consumers';
import { setTimeout as sleep } from 'node:timers/promises';

import type { Loose } from './loose.ts';

type AnyValue = Record<string, Loose>;
type Pairs = { key: string; value: AnyValue }[];
interface Request {
  resourceLogs: { scopeLogs: { scope: { name: string }; logRecords: Wire[] }[] }[];
}
interface Wire {
  body: AnyValue;
  attributes: Pairs;
  traceId?: string;
}

type Span = Record<'name' | 'traceId' | 'spanId' | 'parentSpanId', string>;
interface Traces {
  resourceSpans: { scopeSpans: { spans: Span[] }[] }[];
}

export interface Received {
  scope: string;
  body: Loose;
  attributes: Record<string, Loose>;
  traceId?: string;
}

export interface Verdict {
  status: number;
  headers?: Record<string, string>;
  body?: object;
}

/** A SIEM's OTLP endpoint, for `http/json`. */
export class OtlpReceiver {
  /** Those of the requests that were answered with 200. */
  readonly records: Received[] = [];
  readonly spans: Span[] = [];
  headers: IncomingHttpHeaders = {};
  judge: (records: Received[]) => Verdict | undefined = () => undefined;

  private readonly server = createServer((request, response) => {
    this.headers = request.headers;
    void json(request).then(
      (body) => {
        if (request.url === '/v1/traces') {
          const scopes = (body as Traces).resourceSpans.flatMap(({ scopeSpans }) => scopeSpans);
          this.spans.push(...scopes.flatMap(({ spans }) => spans));
          return void response.end('{}');
        }
        const records = recordsIn(body as Request);
        const verdict = this.judge(records) ?? { status: 200 };
        if (verdict.status === 200) this.records.push(...records);
        response.writeHead(verdict.status, verdict.headers).end(JSON.stringify(verdict.body ?? {}));
      },
      () => {},
    );
  });

  static async start(): Promise<OtlpReceiver> {
    const receiver = new OtlpReceiver();
    await once(receiver.server.listen(0, '127.0.0.1').unref(), 'listening');
    return receiver;
  }

  get settings(): Record<string, string> {
    const { port } = this.server.address() as AddressInfo;
    const endpoint = `http://127.0.0.1:${port}`;
    return { OTEL_EXPORTER_OTLP_ENDPOINT: endpoint, OTEL_EXPORTER_OTLP_PROTOCOL: 'http/json' };
  }

  /** Refuses connections for a while. */
  async goAway(ms: number): Promise<void> {
    const { port } = this.server.address() as AddressInfo;
    this.server.close().closeAllConnections();
    await sleep(ms);
    await once(this.server.listen(port, '127.0.0.1').unref(), 'listening');
  }

  with(attribute: string, value: unknown): Received[] {
    return this.records.filter(({ attributes }) => attributes[attribute] === value);
  }
}

export function recordsIn({ resourceLogs }: Request): Received[] {
  return resourceLogs
    .flatMap(({ scopeLogs }) => scopeLogs)
    .flatMap(({ scope, logRecords }) =>
      logRecords.map(({ body, attributes, traceId }) => ({
        scope: scope.name,
        body: plain(body),
        attributes: objectOf(attributes),
        traceId,
      })),
    );
}

function objectOf(pairs: Pairs = []): Record<string, Loose> {
  return Object.fromEntries(pairs.map(({ key, value }) => [key, plain(value)]));
}

function plain({ kvlistValue, arrayValue, intValue, ...scalar }: AnyValue): Loose {
  if (kvlistValue) return objectOf((kvlistValue as { values?: Pairs }).values);
  if (arrayValue) return ((arrayValue as { values?: AnyValue[] }).values ?? []).map(plain);
  return intValue === undefined ? Object.values(scalar)[0] : Number(intValue);
}
