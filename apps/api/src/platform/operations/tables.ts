import type { Database } from '@penstock/db';
import { epochSeconds, type JsonObject } from '@penstock/protocol';

import { need } from '../../plugins/policy/data-grants.ts';
import { MAX_ROWS, type Operations, withinLimit } from './invocation.ts';

const take = MAX_ROWS + 1;

function stamped(row: { id: string; createdAt: Date; updatedAt: Date }): JsonObject {
  const { id, createdAt, updatedAt } = row;
  return { id, created_at: epochSeconds(createdAt), updated_at: epochSeconds(updatedAt) };
}

/** Rows under Open WebUI's column names, for a plugin to query in its own process. */
export function tableOperations({ prisma }: Database): Operations<'database.'> {
  const tables = {
    user: async () =>
      (await prisma.user.findMany({ take, omit: { settings: true } })).map((row) => ({
        ...stamped(row),
        name: row.name,
        email: row.email,
        role: row.role,
        is_active: row.isActive && row.role !== 'pending',
      })),
    group: async () =>
      (await prisma.group.findMany({ take })).map((row) => ({
        ...stamped(row),
        user_id: row.userId,
        name: row.name,
        description: row.description,
      })),
    group_member: async () =>
      (await prisma.groupMember.findMany({ take })).map(({ groupId, userId }) => ({
        id: `${groupId}/${userId}`,
        group_id: groupId,
        user_id: userId,
      })),
    chat: async () =>
      (await prisma.chat.findMany({ take, omit: { fields: true } })).map((row) => ({
        ...stamped(row),
        user_id: row.userId,
        title: row.title,
        archived: row.archived,
        pinned: row.pinned,
        meta: { tags: row.tags },
      })),
    file: async () =>
      (await prisma.file.findMany({ take, omit: { text: true, meta: true } })).map((row) => ({
        ...stamped(row),
        user_id: row.userId,
        filename: row.name,
        hash: row.hash,
        meta: { name: row.name, content_type: row.contentType, size: row.size },
      })),
  };
  return {
    'database.table': async ({ name }, invocation) => {
      need(invocation, 'all_users_data', 'the database');
      return withinLimit<JsonObject>(await tables[name]());
    },
  };
}
