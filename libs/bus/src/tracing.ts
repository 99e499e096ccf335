import { propagation, ROOT_CONTEXT, SpanKind, SpanStatusCode, trace } from '@opentelemetry/api';
import type { Fault } from '@penstock/protocol';

import { LOST } from './link.ts';

/** Gives a worker's part in a turn its span, in the trace that came with the opening. */
export function traceSession(
  session: { onEnd(listener: (reason: Fault) => void): void },
  traceparent: string,
  service: string,
  pool: string,
): void {
  const attributes = {
    'messaging.system': 'nats',
    'messaging.operation.name': 'process',
    'messaging.destination.name': service,
    'penstock.pool': pool,
  };
  const span = trace
    .getTracer('penstock')
    .startSpan(
      `process ${service}`,
      { kind: SpanKind.SERVER, attributes },
      propagation.extract(ROOT_CONTEXT, { traceparent }),
    );
  session.onEnd((reason) => {
    if (reason === LOST) span.setStatus({ code: SpanStatusCode.ERROR, message: reason.message });
    span.end();
  });
}
