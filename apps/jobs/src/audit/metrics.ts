import { metrics } from '@opentelemetry/api';
import type { ExportCursor } from '@penstock/audit';

export function observeExport(cursor: ExportCursor): void {
  const meter = metrics.getMeter('penstock.audit');
  const gauge = (
    name: string,
    description: string,
  ): ReturnType<typeof meter.createObservableGauge> =>
    meter.createObservableGauge(`penstock.audit.export.${name}`, { description });
  const lag = gauge('lag_seconds', 'The age of the oldest record that the receiver does not have');
  const backlog = gauge('backlog', 'Sealed records that have not been sent');
  const refused = gauge('refused', '1 while records that the receiver refused are outstanding');

  meter.addBatchObservableCallback(
    async (result) => {
      const status = await cursor.status().catch(() => undefined);
      // A gauge that is not observed repeats its last value, which would keep the alert quiet.
      if (!status) return result.observe(lag, Infinity);
      result.observe(lag, status.lag_seconds);
      result.observe(backlog, status.sealed - status.exported);
      result.observe(refused, Number(status.refused_from !== null));
    },
    [lag, backlog, refused],
  );
}
