import { metrics } from '@opentelemetry/api';
import { PrometheusExporter } from '@opentelemetry/exporter-prometheus';
import { MeterProvider } from '@opentelemetry/sdk-metrics';
import { StartupError } from '@penstock/settings';

/** On a port of its own, which needs no sign-in and so should not be published. */
export async function serveMetrics(
  host: string,
  port: number,
): Promise<{ close(): Promise<void> }> {
  const exporter = new PrometheusExporter({ host, port, preventServerStart: true });
  await exporter.startServer().catch((cause: unknown) => {
    throw new StartupError(`Cannot listen on PENSTOCK_METRICS_PORT ${port}. ${String(cause)}`);
  });
  const provider = new MeterProvider({ readers: [exporter] });
  metrics.setGlobalMeterProvider(provider);
  return { close: () => provider.shutdown() };
}
