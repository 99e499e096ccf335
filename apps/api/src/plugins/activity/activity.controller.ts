import { Controller, Get, Query } from '@nestjs/common';
import { z } from 'zod';

import { Returns } from '../../http/returns.ts';
import { CurrentRequester, type Requester } from '../../identity/caller.ts';
import { Permit } from '../../identity/permit.ts';
import type { PluginKey } from '../installed-plugin.ts';
import { PluginAccess } from '../plugin-access.ts';
import { Key, PLUGIN_ROOTS } from '../plugin-routes.ts';
import { EgressAdvice, type EgressOverview, egressOverview } from './egress-advice.ts';
import { type LogLine, logView, PluginLogs } from './plugin-logs.ts';

const logQuery = z.object({ after: z.coerce.number().int().min(0).default(0) });

@Controller(PLUGIN_ROOTS.map((root) => `${root}/id/:id`))
export class ActivityController {
  constructor(
    private readonly access: PluginAccess,
    private readonly logs: PluginLogs,
    private readonly advice: EgressAdvice,
  ) {}

  @Get('logs')
  @Returns(logView)
  @Permit('user')
  async readLogs(
    @Key() key: PluginKey,
    @Query({ schema: logQuery }) { after }: z.infer<typeof logQuery>,
    @CurrentRequester() by: Requester,
  ): Promise<{ items: LogLine[] }> {
    return { items: await this.logs.read(await this.access.get(key, by, 'write'), after) };
  }

  @Get('egress')
  @Returns(egressOverview)
  @Permit('admin')
  async egress(@Key() key: PluginKey, @CurrentRequester() by: Requester): Promise<EgressOverview> {
    return this.advice.overview(await this.access.get(key, by, 'write'));
  }
}
