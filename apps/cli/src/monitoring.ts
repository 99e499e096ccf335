import { once } from 'node:events';
import { createServer } from 'node:http';

import { metrics } from '@opentelemetry/api';
import { PrometheusExporter } from '@opentelemetry/exporter-prometheus';
import { MeterProvider } from '@opentelemetry/sdk-metrics';
import { StartupError } from '@penstock/settings';

/** Metrics and probes, on a port that needs no sign-in and so should not be published. */
export async function serveMonitoring(
  host: string,
  port: number,
  isReady: () => boolean,
): Promise<{ close(): Promise<void> }> {
  const exporter = new PrometheusExporter({ preventServerStart: true, withoutScopeInfo: true });
  const provider = new MeterProvider({ readers: [exporter] });
  metrics.setGlobalMeterProvider(provider);
  measureProcess();

  const server = createServer((request, response) => {
    const [path] = request.url!.split('?');
    if (path === '/metrics') return exporter.getMetricsRequestHandler(request, response);
    const statuses: Record<string, number> = { '/health': 200, '/ready': isReady() ? 200 : 503 };
    response.writeHead(statuses[path!] ?? 404).end();
  });
  await once(server.listen(port, host), 'listening').catch((cause: unknown) => {
    throw new StartupError(`Cannot listen on PENSTOCK_METRICS_PORT ${port}. ${String(cause)}`);
  });
  return {
    close() {
      server.close().closeAllConnections();
      return provider.shutdown();
    },
  };
}

function measureProcess(): void {
  const meter = metrics.getMeter('penstock.process');
  let before = performance.eventLoopUtilization();
  meter
    .createObservableGauge('penstock.event_loop.utilization', {
      description: 'The share of time since the last scrape in which the process was busy',
    })
    .addCallback((gauge) => {
      const now = performance.eventLoopUtilization();
      gauge.observe(performance.eventLoopUtilization(now, before).utilization);
      before = now;
    });
  meter
    .createObservableGauge('penstock.resident_memory_bytes', { description: 'Without plugins' })
    .addCallback((gauge) => gauge.observe(process.memoryUsage.rss()));
}
