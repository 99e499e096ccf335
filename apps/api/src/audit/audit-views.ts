import { outcomes } from '@penstock/audit';
import { jsonObject } from '@penstock/protocol';
import { z } from 'zod';

const person = z.object({ id: z.string(), email: z.string() });

export const auditItemView = z.object({
  id: z.string(),
  time: z.iso.datetime(),
  action: z.string(),
  actor: person
    .extend({
      role: z.string(),
      auth: z.string(),
      ip: z.string(),
      subject: z.string().optional(),
      key_id: z.string().optional(),
      delegate: person.optional(),
    })
    .nullable(),
  plugin_id: z.string().nullable(),
  plugin_version: z.string().nullable(),
  hook: z.string().nullable(),
  turn_id: z.string().nullable(),
  trace_id: z.string().nullable(),
  outcome: z.enum(outcomes),
  duration_ms: z.number().nullable(),
  detail: jsonObject,
  sequence: z.number().nullable(),
  digest: z.string().nullable(),
});

export const auditPageView = z.object({
  items: z.array(auditItemView),
  next: z.string().nullable(),
});

export const exportStatusView = z.object({
  sealed: z.int(),
  exported: z.int(),
  refused_from: z.int().nullable(),
  lag_seconds: z.number(),
  last_error: z.string().nullable(),
});

export const verdictView = z.object({
  ok: z.boolean(),
  first: z.int(),
  last: z.int(),
  breach: z
    .object({
      problem: z.enum(['altered', 'missing', 'added', 'forged_ends']),
      sequence: z.int().optional(),
      id: z.string().optional(),
      message: z.string(),
    })
    .optional(),
});
