import { Controller, Get } from '@nestjs/common';
import { BuildStatus } from '@penstock/db';
import { epochSeconds, faultData, type JsonObject } from '@penstock/protocol';
import { z } from 'zod';

import { Returns } from '../../http/returns.ts';
import { CurrentRequester, type Requester } from '../../identity/caller.ts';
import { Permit } from '../../identity/permit.ts';
import type { PluginKey } from '../installed-plugin.ts';
import { PluginAccess } from '../plugin-access.ts';
import { PluginCatalogue } from '../plugin-catalogue.ts';
import { Key, PLUGIN_ROOTS } from '../plugin-routes.ts';
import { Builds } from './builds.ts';

const buildView = z.object({
  id: z.string(),
  status: z.enum(BuildStatus),
  requirements: z.array(z.string()),
  log: z.string(),
  error: z.string().nullable(),
  lock_hash: z.string().nullable(),
  created_at: z.int(),
  updated_at: z.int(),
});

@Controller(PLUGIN_ROOTS.map((root) => `${root}/id/:id`))
@Permit('admin')
export class RequirementsController {
  constructor(
    private readonly access: PluginAccess,
    private readonly catalogue: PluginCatalogue,
    private readonly builds: Builds,
  ) {}

  /** For administrators, also of a plugin that is not there yet: a first save waits for its build. */
  @Get('builds')
  @Permit('author')
  @Returns(z.array(buildView))
  async list(
    @Key() key: PluginKey,
    @CurrentRequester() by: Requester,
  ): Promise<z.infer<typeof buildView>[]> {
    if (by.caller.role !== 'admin') await this.access.get(key, by, 'code');
    return (await this.builds.latest(key)).map((build) => ({
      id: build.id,
      status: build.status,
      requirements: build.requirements,
      log: build.log,
      error: faultData.nullable().parse(build.fault)?.message ?? null,
      lock_hash: build.lockHash,
      created_at: epochSeconds(build.createdAt),
      updated_at: epochSeconds(build.updatedAt),
    }));
  }

  @Get('lock')
  async lock(@Key() key: PluginKey, @CurrentRequester() by: Requester): Promise<JsonObject | null> {
    const { lock: hash } = await this.access.get(key, by, 'write');
    return hash === null ? null : { hash, text: await this.catalogue.lock(hash) };
  }
}
