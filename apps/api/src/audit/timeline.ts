import type { AuditItem } from '@penstock/audit';
import { z } from 'zod';

import { auditItemView } from './audit-views.ts';

const stepView = auditItemView
  .pick({
    id: true,
    action: true,
    plugin_id: true,
    plugin_version: true,
    hook: true,
    outcome: true,
    duration_ms: true,
  })
  .extend({
    start_ms: z
      .number()
      .nullable()
      .describe("From the turn's start. Null if it never ran, or has no outcome yet."),
    model: z.string().optional(),
    task: z.string().optional(),
    tokens: z.number().optional(),
    error: z.object({ code: z.string(), message: z.string().optional() }).optional(),
  });
type Step = z.infer<typeof stepView>;

export const timelineView = z.object({
  id: z.string(),
  time: z.iso.datetime(),
  user: z.object({ id: z.string(), email: z.string() }),
  trace_id: z.string().nullable(),
  steps: z.array(stepView).describe('In the order in which they began.'),
  is_complete: z.boolean().describe('False if the turn has more steps than are listed.'),
});
export type Timeline = z.infer<typeof timelineView>;

const optional = <Shape extends z.ZodType>(shape: Shape): z.ZodCatch<z.ZodOptional<Shape>> =>
  shape.optional().catch(undefined);

const stepDetail = z.object({
  delay_ms: optional(z.number()),
  effect: optional(z.string()),
  model: optional(z.string()),
  task: optional(z.string()),
  usage: optional(z.object({ total_tokens: z.number() })),
  error: optional(z.object({ code: z.string(), message: z.string() })),
});

/**
 * Without `readsAudit`, a step holds no text that a model or a plugin wrote: an error's message, or
 * the name of a tool that does not exist, could give away what an outlet has removed.
 */
export function stepsOf(oldestFirst: AuditItem[], readsAudit: boolean): Step[] {
  const origin = Date.parse(oldestFirst[0]!.time);
  const steps = oldestFirst.map((item): Step => {
    const { id, action, plugin_id, plugin_version, hook, outcome, duration_ms } = item;
    const { delay_ms = 0, effect, model, task, usage, error } = stepDetail.parse(item.detail);
    const hasRun = outcome !== 'started' && effect !== 'none';
    return {
      id,
      action,
      plugin_id,
      plugin_version,
      hook: readsAudit || plugin_id ? hook : null,
      outcome,
      duration_ms,
      start_ms: hasRun ? Date.parse(item.time) - origin + delay_ms : null,
      model,
      task,
      tokens: usage?.total_tokens,
      error: readsAudit ? error : error && { code: error.code },
    };
  });
  const last = Number.MAX_SAFE_INTEGER;
  return steps.toSorted((a, b) => (a.start_ms ?? last) - (b.start_ms ?? last));
}
