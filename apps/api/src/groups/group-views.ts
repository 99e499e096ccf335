import { epochSeconds } from '@penstock/protocol';
import { z } from 'zod';

import type { GroupWithMembers } from './groups.ts';

export const groupView = z.object({
  id: z.string(),
  user_id: z.string(),
  name: z.string(),
  description: z.string(),
  permissions: z.unknown(),
  data: z.unknown(),
  member_count: z.int(),
  user_ids: z.array(z.string()).optional().describe('For administrators'),
  created_at: z.int(),
  updated_at: z.int(),
});
export type GroupView = z.infer<typeof groupView>;

export function groupSummary(group: GroupWithMembers): GroupView {
  return {
    id: group.id,
    user_id: group.userId,
    name: group.name,
    description: group.description,
    permissions: group.permissions,
    data: group.data,
    member_count: group.members.length,
    created_at: epochSeconds(group.createdAt),
    updated_at: epochSeconds(group.updatedAt),
  };
}

export function groupRecord(group: GroupWithMembers): GroupView {
  return { ...groupSummary(group), user_ids: group.members.map(({ userId }) => userId) };
}
