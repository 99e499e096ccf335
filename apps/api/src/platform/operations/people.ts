import type { Database } from '@penstock/db';

import { groupRecord, groupSummary } from '../../groups/group-views.ts';
import { profileOf } from '../../users/user-views.ts';
import { MAX_ROWS, need, type Operations, withinLimit } from './invocation.ts';

export function peopleOperations({ prisma }: Database): Operations<'users.' | 'groups.'> {
  return {
    'users.get': async (wanted, invocation) => {
      const { caller } = invocation;
      const where = 'id' in wanted ? wanted : { email: wanted.email.toLowerCase() };
      if ('id' in where ? where.id === caller.id : where.email === caller.email) {
        return caller.profile;
      }
      need(invocation, 'all_users_data', 'another user');
      const user = await prisma.user.findUnique({ where });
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
