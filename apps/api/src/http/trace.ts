import { randomBytes } from 'node:crypto';
import type { IncomingHttpHeaders } from 'node:http';

import { parseTraceParent } from '@opentelemetry/core';

/** The caller's W3C trace, or a new one. */
export function traceIdOf({ traceparent }: IncomingHttpHeaders): string {
  const given = typeof traceparent === 'string' ? parseTraceParent(traceparent) : null;
  return given?.traceId ?? randomBytes(16).toString('hex');
}
