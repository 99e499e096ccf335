import {
  type IExportLogsServiceResponse,
  JsonLogsSerializer,
  ProtobufLogsSerializer,
} from '@opentelemetry/otlp-transformer';
import type { OutboundSettings } from '@penstock/outbound';

import { httpTransport } from './http.ts';
import type { Receipt } from './receipt.ts';
import type { OtlpSettings } from './settings.ts';

export type LogRecord = Parameters<typeof JsonLogsSerializer.serializeRequest>[0][number];

/** Unlike the SDK's exporters, it says what became of each request, and neither queues nor retries. */
export interface OtlpClient {
  send(records: LogRecord[], signal: AbortSignal): Promise<Receipt>;
  close(): Promise<void> | void;
}

export async function openOtlp(otlp: OtlpSettings, network: OutboundSettings): Promise<OtlpClient> {
  const serializer = otlp.PROTOCOL === 'http/json' ? JsonLogsSerializer : ProtobufLogsSerializer;
  const transport =
    otlp.PROTOCOL === 'grpc'
      ? await (await import('./grpc.ts')).grpcTransport(otlp, network)
      : await httpTransport(otlp, network);

  return {
    async send(records, signal) {
      const response = await transport.send(serializer.serializeRequest(records)!, signal);
      if ('kind' in response) return response;
      try {
        return receiptOf(serializer.deserializeResponse(response));
      } catch {
        return { kind: 'accepted', warning: 'The answer is not OTLP.' };
      }
    },
    close: () => transport.close(),
  };
}

function receiptOf({ partialSuccess }: IExportLogsServiceResponse): Receipt {
  // JSON gives a 64-bit number as a string.
  const count = Number(partialSuccess?.rejectedLogRecords ?? 0);
  const message = partialSuccess?.errorMessage || undefined;
  if (count === 0) return { kind: 'accepted', warning: message };
  return { kind: 'rejected', count, reason: message ?? 'The receiver rejected some records.' };
}
