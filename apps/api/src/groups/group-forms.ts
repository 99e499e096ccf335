import { z } from 'zod';

const userIds = z.array(z.string().max(256)).max(10_000);
const document = z.record(z.string(), z.json()).nullish();

/** `user_ids`, when given, is the whole membership. */
export const groupChanges = z.object({
  name: z.string().trim().min(1).max(256).optional(),
  description: z.string().max(10_000).optional(),
  permissions: document,
  data: document,
  user_ids: userIds.nullish(),
});
export type GroupChanges = z.infer<typeof groupChanges>;

export const newGroupForm = groupChanges.required({ name: true });
export type NewGroupForm = z.infer<typeof newGroupForm>;

export const membersForm = z.object({ user_ids: userIds });
export type MembersForm = z.infer<typeof membersForm>;
