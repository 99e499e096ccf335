import type { JsonObject } from '@penstock/protocol';

import { epochSeconds } from '../http/time.ts';
import type { GroupWithMembers } from './groups.ts';

export function groupSummary(group: GroupWithMembers): JsonObject {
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

export function groupRecord(group: GroupWithMembers): JsonObject {
  return { ...groupSummary(group), user_ids: group.members.map(({ userId }) => userId) };
}
