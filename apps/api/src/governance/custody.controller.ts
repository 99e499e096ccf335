import { Body, Controller, Get, Post } from '@nestjs/common';
import { billOfMaterials } from '@penstock/inventory';
import type { JsonObject } from '@penstock/protocol';
import { z } from 'zod';

import { CurrentRequester, type Requester } from '../identity/caller.ts';
import { Permit } from '../identity/permit.ts';
import { PluginCatalogue } from '../plugins/index.ts';
import type { PluginKey } from '../plugins/installed-plugin.ts';
import { PluginAccess } from '../plugins/plugin-access.ts';
import { Key, PLUGIN_ROOTS } from '../plugins/plugin-routes.ts';
import { recordOf } from '../plugins/plugin-views.ts';
import { Custody } from './custody.ts';
import { reason } from './review/review-forms.ts';

const killForm = z.object({ reason: reason.optional() }).prefault({});
const ownerForm = z.object({ user_id: z.string() });

@Controller(PLUGIN_ROOTS.map((root) => `${root}/id/:id`))
@Permit('admin')
export class CustodyController {
  constructor(
    private readonly access: PluginAccess,
    private readonly catalogue: PluginCatalogue,
    private readonly custody: Custody,
  ) {}

  @Post('kill')
  async kill(
    @Key() key: PluginKey,
    @Body({ schema: killForm }) form: z.infer<typeof killForm>,
    @CurrentRequester() by: Requester,
  ): Promise<JsonObject> {
    await this.custody.kill(await this.access.get(key, by, 'write'), form.reason, by.actor);
    return this.record(key, by);
  }

  @Post('revive')
  async revive(@Key() key: PluginKey, @CurrentRequester() by: Requester): Promise<JsonObject> {
    await this.custody.revive(await this.access.get(key, by, 'write'), by.actor);
    return this.record(key, by);
  }

  @Post('owner')
  async transfer(
    @Key() key: PluginKey,
    @Body({ schema: ownerForm }) form: z.infer<typeof ownerForm>,
    @CurrentRequester() by: Requester,
  ): Promise<JsonObject> {
    await this.custody.transfer(await this.access.get(key, by, 'write'), form.user_id, by.actor);
    return this.record(key, by);
  }

  @Get('sbom')
  async sbom(@Key() key: PluginKey, @CurrentRequester() by: Requester): Promise<JsonObject> {
    const plugin = await this.access.get(key, by, 'write');
    const lock = plugin.lock && (await this.catalogue.lock(plugin.lock));
    return billOfMaterials({ ...plugin, lock, source: await this.catalogue.source(plugin) });
  }

  private async record(key: PluginKey, by: Requester): Promise<JsonObject> {
    return recordOf(await this.access.get(key, by, 'write'), by.caller);
  }
}
