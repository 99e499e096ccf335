import { z } from 'zod';

import { nothing, type Service } from './contract.ts';
import { Fault } from './fault.ts';
import { pluginKind } from './plugin.ts';

export const MAX_ACTIVITIES_PER_REPORT = 1000;

const common = {
  time: z.iso.datetime(),
  /** Null unless the process was serving just one turn. */
  turn: z.string().max(100).nullable(),
};

/** Something that a plugin's process did of its own accord, or had done to it. */
export const activity = z.discriminatedUnion('type', [
  z.object({ type: z.literal('output'), ...common, text: z.string() }),
  z.object({
    type: z.literal('connection'),
    ...common,
    host: z.string().max(300),
    port: z.int(),
    allowed: z.boolean(),
    /** The grant that allowed it, or the narrowest one that would. */
    grant: z.string().max(320),
    count: z.int().positive(),
  }),
  z.object({ type: z.literal('killed'), ...common, limit: z.string().max(20) }),
]);
export type Activity = z.infer<typeof activity>;

export const activityReport = z.object({
  kind: pluginKind,
  id: z.string(),
  hash: z.string(),
  /** From the plugin's binding: a worker can report only on what it was given to run. */
  ticket: z.string(),
  activities: z.array(activity).max(MAX_ACTIVITIES_PER_REPORT),
});
export type ActivityReport = z.infer<typeof activityReport>;

export const KILLED = new Fault('cancelled', 'An administrator used the kill switch on a plugin.', {
  status: 403,
});

/** From workers to any API replica, since a process also acts between sessions. */
export const activityService = {
  name: 'activity',
  client: {},
  server: {
    report: { params: activityReport, result: nothing },
    /** Those of the given warrants that have been revoked. */
    revoked: { params: z.array(z.uuid()).max(10_000), result: z.array(z.string()) },
  },
} satisfies Service;

/** What a plugin's stored output is encrypted under. The API writes it, and jobs exports it. */
export const outputContext = (kind: string, id: string): string => `${kind} ${id}: output`;
