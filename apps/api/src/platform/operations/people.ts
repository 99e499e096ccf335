import type { Database } from '@penstock/db';

import { groupRecord, groupSummary } from '../../groups/group-views.ts';
import { need } from '../../plugins/policy/data-grants.ts';
import { profileOf } from '../../users/user-views.ts';
import { MAX_ROWS, type Operations, withinLimit } from './invocation.ts';

export function peopleOperations({ prisma }: Database): Operations<'users.' | 'groups.'> {
  return {
    'users.get': async ({ id, email: given }, invocation) => {
      const { caller } = invocation;
      const email = given?.toLowerCase() ?? caller.email;
      if (id ? id === caller.id : email === caller.email) return caller.profile;
      need(invocation, 'all_users_data', 'another user');
      const user = await prisma.user.findUnique({ where: id ? { id } : { email } });
      return user && profileOf(user);
    },

    'users.list': async (_, invocation) => {
      need(invocation, 'all_users_data', 'the list of users');
      const users = await prisma.user.findMany({ take: MAX_ROWS + 1, orderBy: { email: 'asc' } });
      return withinLimit(users).map(profileOf);
    },

    'groups.list': async ({ member_id: userId }, invocation) => {
      const own = userId === invocation.caller.id;
      if (!own) need(invocation, 'all_users_data', "other users' groups");
      const groups = await prisma.group.findMany({
        where: userId ? { members: { some: { userId } } } : {},
        include: { members: { select: { userId: true } } },
        orderBy: { name: 'asc' },
      });
      return groups.map(own ? groupSummary : groupRecord);
    },
  };
}
