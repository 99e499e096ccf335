import { Controller, Get, Query } from '@nestjs/common';
import { Database } from '@penstock/db';
import { z } from 'zod';

import { grant } from '../access/index.ts';
import { containing } from '../http/pages.ts';
import { Returns } from '../http/returns.ts';
import { type Caller, CurrentCaller } from '../identity/caller.ts';
import { Permit } from '../identity/permit.ts';

const MATCHES_OF_A_TYPE = 20;

const principalSearch = z.object({
  query: z.string().trim().max(320).default(''),
  ids: z.string().optional().describe('Separated by commas. Looks these up, and does not search.'),
});

const principalList = z.object({
  items: z.array(
    z.object({
      type: grant.shape.principal_type,
      id: z.string(),
      name: z.string(),
      email: z.string().nullable(),
    }),
  ),
});

/** Those with whom a thing can be shared. Only administrators get addresses, or others' groups. */
@Controller('api/v1/principals')
export class PrincipalsController {
  constructor(private readonly database: Database) {}

  @Get()
  @Permit('user')
  @Returns(principalList)
  async list(
    @Query({ schema: principalSearch }) { query, ids }: z.infer<typeof principalSearch>,
    @CurrentCaller() caller: Caller,
  ): Promise<z.infer<typeof principalList>> {
    const isAdmin = caller.role === 'admin';
    const listed = ids === undefined ? undefined : { id: { in: ids.split(',') } };
    const name = containing(query);
    const email = isAdmin ? containing(query) : query.toLowerCase();
    const window = {
      orderBy: { name: 'asc' },
      take: listed ? undefined : MATCHES_OF_A_TYPE,
    } as const;
    const [groups, users] = await Promise.all([
      this.database.prisma.group.findMany({
        where: { AND: [listed ?? { name }, isAdmin ? {} : { id: { in: caller.groupIds } }] },
        select: { id: true, name: true },
        ...window,
      }),
      this.database.prisma.user.findMany({
        where: listed ?? { isActive: true, role: { not: 'pending' }, OR: [{ name }, { email }] },
        select: { id: true, name: true, email: true },
        ...window,
      }),
    ]);
    return {
      items: [
        ...groups.map((group) => ({ ...group, type: 'group' as const, email: null })),
        ...users.map((user) => ({
          ...user,
          type: 'user' as const,
          email: isAdmin ? user.email : null,
        })),
      ],
    };
  }
}
