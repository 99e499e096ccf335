import { randomBytes } from 'node:crypto';
import type { IncomingHttpHeaders } from 'node:http';

import {
  type Context,
  propagation,
  ROOT_CONTEXT,
  SpanKind,
  SpanStatusCode,
  trace,
} from '@opentelemetry/api';
import { parseTraceParent } from '@opentelemetry/core';
import type { FastifyInstance } from 'fastify';

export interface Trace {
  id: string;
  /** Only while its spans are being recorded. */
  recording?: { context: Context; traceparent: string };
}

const UNTRACED = /^\/(health|ready|assets\/)/;

/** By headers, which all work for one request shares. */
const traces = new WeakMap<IncomingHttpHeaders, Trace>();

/** The caller's W3C trace, or a new one. */
export function traceOf(headers: IncomingHttpHeaders): Trace {
  if (!traces.has(headers)) {
    const { traceparent } = headers;
    const given = typeof traceparent === 'string' ? parseTraceParent(traceparent) : null;
    traces.set(headers, { id: given?.traceId ?? randomBytes(16).toString('hex') });
  }
  return traces.get(headers)!;
}

export function traceRequests(fastify: FastifyInstance): void {
  const tracer = trace.getTracer('penstock');
  fastify.addHook('onRequest', ({ headers, method, routeOptions: { url: route } }, reply, done) => {
    if (!route || UNTRACED.test(route)) return done();
    const parent = propagation.extract(ROOT_CONTEXT, headers);
    const attributes = { 'http.request.method': method, 'http.route': route };
    const span = tracer.startSpan(
      `${method} ${route}`,
      { kind: SpanKind.SERVER, attributes },
      parent,
    );
    const { traceId: id, spanId } = span.spanContext();
    const recording = {
      context: trace.setSpan(parent, span),
      traceparent: `00-${id}-${spanId}-01`,
    };
    traces.set(headers, span.isRecording() ? { id, recording } : { id });

    reply.raw.once('close', () => {
      const { statusCode } = reply.raw;
      span.setAttribute('http.response.status_code', statusCode);
      if (statusCode >= 500) span.setStatus({ code: SpanStatusCode.ERROR });
      span.end();
    });
    done();
  });
}
