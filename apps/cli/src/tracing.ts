import { propagation, trace } from '@opentelemetry/api';
import { W3CTraceContextPropagator } from '@opentelemetry/core';
import { BasicTracerProvider, BatchSpanProcessor } from '@opentelemetry/sdk-trace-base';
import { resourceOf } from '@penstock/audit-export';
import { log } from '@penstock/logging';
import { productVersion, type Settings } from '@penstock/settings';

/** Each reads the standard `OTEL_EXPORTER_OTLP_*` settings for itself. */
const exporters = {
  'http/protobuf': () => import('@opentelemetry/exporter-trace-otlp-proto'),
  'http/json': () => import('@opentelemetry/exporter-trace-otlp-http'),
  grpc: () => import('@opentelemetry/exporter-trace-otlp-grpc'),
};

/** Unlike audit records, spans are dropped while the collector is away. */
export async function exportTraces(
  settings: Settings,
  role: string,
): Promise<{ close(): Promise<void> }> {
  const protocol =
    settings.OTEL_EXPORTER_OTLP_TRACES_PROTOCOL ?? settings.OTEL_EXPORTER_OTLP_PROTOCOL;
  const { OTLPTraceExporter } = await exporters[protocol]();
  const own = { 'service.name': `penstock-${role}`, 'service.version': productVersion() };
  const provider = new BasicTracerProvider({
    resource: resourceOf(own),
    spanProcessors: [new BatchSpanProcessor(new OTLPTraceExporter())],
  });
  trace.setGlobalTracerProvider(provider);
  propagation.setGlobalPropagator(new W3CTraceContextPropagator());
  return {
    close: () =>
      provider.shutdown().catch((error: unknown) => {
        log.warn({ reason: String(error) }, 'The last spans were not exported');
      }),
  };
}
