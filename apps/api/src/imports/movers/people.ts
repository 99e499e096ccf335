import type { Prisma } from '@penstock/db';
import type { Settings } from '@penstock/settings';

import { asJson } from '../../chats/chats.ts';
import { requireSmall } from '../../users/user-settings.ts';
import { newUserRow, requireAnAdministrator } from '../../users/users.ts';
import type { Item } from '../import-forms.ts';
import type { RowMover } from '../mover.ts';

export function userMover({ PENSTOCK_OIDC_ISSUER: issuer }: Settings): RowMover<Item<'user'>> {
  return {
    states: (ids, tx) => tx.user.findMany({ where: { id: { in: ids } } }),
    counterpartOf: async ({ email }, tx) => (await tx.user.findUnique({ where: { email } }))?.id,
    check: ({ settings }) => requireSmall(settings),
    detailOf: ({ email, role, isActive, subject }) => ({
      email,
      role,
      is_active: isActive,
      subject,
    }),
    async write(tx, users) {
      for (const { profile_image_url, settings, subject, ...user } of users) {
        const data: Prisma.UserCreateInput = {
          ...(await newUserRow({ ...user, profile_image_url })),
          ...user,
          ...(issuer && subject && { issuer, subject }),
          settings: asJson(settings),
        };
        const update = { ...data, sessions: { deleteMany: {} } };
        await tx.user.upsert({ where: { id: user.id }, create: data, update });
      }
      await requireAnAdministrator(tx);
    },
  };
}

export const groupMover: RowMover<Item<'group'>> = {
  states: (ids, tx) =>
    tx.group.findMany({
      where: { id: { in: ids } },
      include: { members: { orderBy: { userId: 'asc' } } },
    }),
  detailOf: ({ name, memberIds }) => ({ name, user_ids: memberIds }),
  async write(tx, groups, { caller }) {
    for (const { memberIds, userId = caller.id, permissions, data, ...group } of groups) {
      const row = { ...group, userId, permissions: permissions ?? {}, data: data ?? {} };
      await tx.group.upsert({ where: { id: group.id }, create: row, update: row });
      await tx.groupMember.deleteMany({ where: { groupId: group.id } });
      await tx.$executeRaw`
        INSERT INTO group_members (group_id, user_id)
        SELECT ${group.id}, id FROM users WHERE id = ANY(${memberIds})`;
    }
  },
};
