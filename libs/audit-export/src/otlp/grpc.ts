import {
  Client,
  compressionAlgorithms,
  credentials,
  Metadata,
  type ServiceError,
  status,
} from '@grpc/grpc-js';
import { type OutboundSettings, readCertificates } from '@penstock/outbound';
import protobuf from 'protobufjs';

import type { Receipt, Transport } from './receipt.ts';
import type { OtlpSettings } from './settings.ts';

const EXPORT = '/opentelemetry.proto.collector.logs.v1.LogsService/Export';

const RETRYABLE = new Set([
  status.CANCELLED,
  status.DEADLINE_EXCEEDED,
  status.ABORTED,
  status.OUT_OF_RANGE,
  status.UNAVAILABLE,
  status.DATA_LOSS,
]);

/** As much of google.rpc as it takes to read the delay that a server asks for. */
export const rpcTypes = protobuf.parse(`syntax = "proto3";
  message Status { repeated Any details = 3; }
  message Any { string type = 1; bytes value = 2; }
  message RetryInfo { Duration delay = 1; }
  message Duration { int32 seconds = 1; int32 nanos = 2; }`).root;

export async function grpcTransport(
  otlp: OtlpSettings,
  network: OutboundSettings,
): Promise<Transport> {
  const { protocol, host } = new URL(otlp.ENDPOINT);
  const pem = (text: string | undefined): Buffer | null => (text ? Buffer.from(text) : null);
  const security =
    protocol === 'http:'
      ? credentials.createInsecure()
      : credentials.createSsl(
          pem(otlp.CERTIFICATE ?? (await readCertificates(network))),
          pem(otlp.CLIENT_KEY),
          pem(otlp.CLIENT_CERTIFICATE),
        );
  const client = new Client(
    protocol === 'http:' && !host.includes(':') ? `${host}:80` : host,
    security,
    {
      'grpc.default_compression_algorithm':
        compressionAlgorithms[otlp.COMPRESSION === 'gzip' ? 'gzip' : 'identity'],
      'grpc.primary_user_agent': otlp.headers['user-agent'],
      'grpc.max_reconnect_backoff_ms': 5000,
    },
  );
  const metadata = Metadata.fromHttp2Headers(otlp.headers);
  const asItIs = (bytes: Buffer): Buffer => bytes;

  return {
    send: (request, signal) =>
      new Promise<Buffer>((resolve, reject) => {
        const options = { deadline: Date.now() + otlp.TIMEOUT };
        const cancel = (): void => call.cancel();
        const call = client.makeUnaryRequest(
          EXPORT,
          asItIs,
          asItIs,
          Buffer.from(request),
          metadata,
          options,
          (error, body) => {
            signal.removeEventListener('abort', cancel);
            if (error) reject(error);
            else resolve(body!);
          },
        );
        signal.addEventListener('abort', cancel);
      }).catch(receiptOf),
    close: () => client.close(),
  };
}

function receiptOf({ code, message: reason, metadata }: ServiceError): Receipt {
  const afterMs = delayIn(metadata);
  if (RETRYABLE.has(code)) return { kind: 'retry', reason, afterMs };
  if (code !== status.RESOURCE_EXHAUSTED) {
    return { kind: code === status.INVALID_ARGUMENT ? 'rejected' : 'refused', reason };
  }
  return afterMs === undefined ? { kind: 'too_large', reason } : { kind: 'retry', reason, afterMs };
}

function delayIn(metadata: Metadata): number | undefined {
  const decode = <Value>(type: string, bytes: Uint8Array): Value =>
    rpcTypes.lookupType(type).decode(bytes) as Value;
  const [trailer] = metadata.get('grpc-status-details-bin');
  if (!Buffer.isBuffer(trailer)) return undefined;
  const { details } = decode<{ details: { type: string; value: Uint8Array }[] }>('Status', trailer);
  const info = details.find(({ type }) => type.endsWith('/google.rpc.RetryInfo'));
  if (!info) return undefined;
  const { delay } = decode<{ delay?: { seconds: number; nanos: number } }>('RetryInfo', info.value);
  return delay ? delay.seconds * 1000 + delay.nanos / 1e6 : 0;
}
