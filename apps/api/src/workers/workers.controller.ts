import { Controller, Get } from '@nestjs/common';
import { Bus } from '@penstock/bus';
import { z } from 'zod';

import { Returns } from '../http/returns.ts';
import { Permit } from '../identity/permit.ts';

const workerList = z.array(
  z.object({
    id: z.string(),
    role: z.string(),
    pool: z.string(),
    host: z.string(),
    version: z.string(),
    state: z.enum(['ready', 'full', 'leaving']),
    sessions: z.int().describe('Work in flight'),
    services: z.array(z.string()),
  }),
);

@Controller('api/v1/workers')
@Permit('admin')
export class WorkersController {
  constructor(private readonly bus: Bus) {}

  @Get()
  @Returns(workerList)
  list(): z.infer<typeof workerList> {
    const order = ({ pool, role, id }: { pool: string; role: string; id: string }): string =>
      `${pool} ${role} ${id}`;
    return this.bus.roster.workers.toSorted((a, b) => order(a).localeCompare(order(b)));
  }
}
