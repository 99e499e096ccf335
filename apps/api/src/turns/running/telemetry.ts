import { Injectable } from '@nestjs/common';
import { metrics, SpanStatusCode, trace } from '@opentelemetry/api';
import type { AuditEntry } from '@penstock/audit';
import { DEFAULT_POOL } from '@penstock/protocol';

import type { Trace } from '../../http/trace.ts';

const SECONDS = [0.005, 0.025, 0.1, 0.25, 0.5, 1, 2.5, 5, 10, 30, 60, 300];
const TOKENS = { input: 'prompt_tokens', output: 'completion_tokens' };

interface Detail {
  model?: string;
  pool?: string;
  usage?: Record<string, unknown>;
  error?: { code: string };
}

/** What the audit knows of each step, again as metrics and a span. Neither gets any user's text. */
@Injectable()
export class StepTelemetry {
  private readonly tracer = trace.getTracer('penstock');
  private readonly meter = metrics.getMeter('penstock.turns');
  private readonly durations = this.meter.createHistogram('penstock.step.duration_seconds', {
    description: 'Hooks, tools, pipes and model calls',
    advice: { explicitBucketBoundaries: SECONDS },
  });
  private readonly tokens = this.meter.createCounter('penstock.tokens', {
    description: 'As the models report them',
  });

  /** `startedAt` is a reading of `performance.now()`. */
  observe(step: AuditEntry, startedAt: number, { recording }: Trace): void {
    const { action, pluginId: plugin, outcome, durationMs } = step;
    if (durationMs === undefined) return;
    const { model, pool = DEFAULT_POOL, usage, error } = (step.detail ?? {}) as Detail;
    this.durations.record(durationMs / 1000, { action, plugin, model, pool, outcome });
    for (const [type, field] of Object.entries(TOKENS)) {
      const count = usage?.[field];
      if (typeof count === 'number') this.tokens.add(count, { model, type });
    }
    if (!recording) return;

    const attributes = {
      'penstock.audit.id': step.id,
      'penstock.turn.id': step.turnId,
      'penstock.plugin.id': plugin,
      'penstock.plugin.version': step.pluginVersion,
      'penstock.hook': plugin && step.hook,
      'penstock.pool': pool,
      'penstock.outcome': outcome,
      'gen_ai.request.model': model,
      'error.type': error?.code,
    };
    const startTime = Date.now() - (performance.now() - startedAt);
    const name = `${action} ${plugin ?? model ?? ''}`.trim();
    const span = this.tracer.startSpan(name, { startTime, attributes }, recording.context);
    if (outcome === 'failure') span.setStatus({ code: SpanStatusCode.ERROR });
    span.end(startTime + durationMs);
  }
}
