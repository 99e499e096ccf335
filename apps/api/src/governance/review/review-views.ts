import { description, pluginKind } from '@penstock/protocol';
import { z } from 'zod';

import { grant } from '../../access/index.ts';
import { asks } from './asks.ts';

/** The e-mail address is null once the account has been deleted, and for `system`. */
const person = z.object({ id: z.string(), email: z.string().nullable() });
export type Person = z.infer<typeof person>;

export const versionSummary = z.object({
  id: z.string(),
  hash: z.string(),
  lock_hash: z.string().nullable(),
  /** `replaced` is one that was live. */
  status: z.enum(['live', 'replaced', 'pending', 'rejected', 'superseded']),
  author: person,
  created_at: z.int(),
  decision: z.object({ reviewer: person, reason: z.string().nullable(), at: z.int() }).nullable(),
});
export type VersionSummary = z.infer<typeof versionSummary>;

export const queuedVersion = versionSummary.extend({
  plugin: z.object({
    kind: pluginKind,
    id: z.string(),
    name: z.string(),
    is_approved: z.boolean(),
  }),
  access: asks,
});
export type QueuedVersion = z.infer<typeof queuedVersion>;

export const findings = z.array(
  z.object({ line: z.int(), category: z.string(), rule: z.string(), message: z.string() }),
);

const { type } = description.shape;

export const versionDetail = versionSummary.extend({
  name: z.string(),
  meta: z.unknown(),
  type,
  content: z.string(),
  /** The live version, to which `diff` refers. */
  against: z.object({ id: z.string(), type, lock_hash: z.string().nullable() }).nullable(),
  diff: z.string().nullable(),
  findings,
  warnings: z.array(z.string()),
  access: asks,
  /** With whom the plugin is shared. */
  access_grants: z.array(grant),
});
export type VersionDetail = z.infer<typeof versionDetail>;
