import { Body, Controller, Delete, Get, Post, Query } from '@nestjs/common';
import type { Actor } from '@penstock/audit';
import type { JsonObject } from '@penstock/protocol';

import { may } from '../access/index.ts';
import { type Page, pageOf } from '../http/pages.ts';
import { Returns } from '../http/returns.ts';
import {
  type Caller,
  CurrentActor,
  CurrentCaller,
  CurrentRequester,
  type Requester,
} from '../identity/caller.ts';
import { Permit } from '../identity/permit.ts';
import {
  type ImportForm,
  importForm,
  type ModelAccessForm,
  modelAccessForm,
  type ModelChanges,
  modelChanges,
  type ModelReference,
  modelReference,
  type NewModelForm,
  newModelForm,
} from './model-forms.ts';
import { type PresetView, presetView, recordOf } from './preset.ts';
import { Presets } from './presets.ts';

@Controller('api/v1/models')
@Permit('user')
export class PresetsController {
  constructor(private readonly presets: Presets) {}

  @Get('list')
  @Returns(pageOf(presetView))
  async list(@CurrentCaller() caller: Caller): Promise<Page<PresetView>> {
    const items = await this.export(caller);
    return { items, total: items.length };
  }

  @Get('export')
  @Permit('admin')
  async export(@CurrentCaller() caller: Caller): Promise<PresetView[]> {
    const readable = (await this.presets.all()).filter((preset) => may(caller, 'read', preset));
    return readable.map((preset) => recordOf(preset, caller));
  }

  @Post('import')
  @Permit('admin')
  async import(
    @Body({ schema: importForm }) { models }: ImportForm,
    @CurrentActor() actor: Actor,
  ): Promise<boolean> {
    await this.presets.import(models, actor);
    return true;
  }

  @Post('create')
  @Permit('admin')
  async create(
    @Body({ schema: newModelForm }) form: NewModelForm,
    @CurrentRequester() { caller, actor }: Requester,
  ): Promise<JsonObject> {
    return recordOf(await this.presets.create(form, actor), caller);
  }

  @Get('model')
  async get(
    @Query({ schema: modelReference }) { id }: ModelReference,
    @CurrentRequester() by: Requester,
  ): Promise<JsonObject> {
    return recordOf(await this.presets.get(id, by, 'read'), by.caller);
  }

  @Post('model/update')
  async update(
    @Body({ schema: modelChanges }) changes: ModelChanges,
    @CurrentRequester() by: Requester,
  ): Promise<JsonObject> {
    return recordOf(await this.presets.update(changes, by), by.caller);
  }

  @Post('model/access/update')
  share(
    @Body({ schema: modelAccessForm }) form: ModelAccessForm,
    @CurrentRequester() by: Requester,
  ): Promise<JsonObject> {
    return this.update(form, by);
  }

  @Post('model/toggle')
  async toggle(
    @Query({ schema: modelReference }) { id }: ModelReference,
    @CurrentRequester() by: Requester,
  ): Promise<JsonObject> {
    return recordOf(await this.presets.toggle(id, by), by.caller);
  }

  @Post('model/delete')
  async delete(
    @Body({ schema: modelReference }) { id }: ModelReference,
    @CurrentRequester() by: Requester,
  ): Promise<boolean> {
    await this.presets.delete(id, by);
    return true;
  }

  /** Older Open WebUI clients delete this way. */
  @Delete('model/delete')
  deleteByQuery(
    @Query({ schema: modelReference }) reference: ModelReference,
    @CurrentRequester() by: Requester,
  ): Promise<boolean> {
    return this.delete(reference, by);
  }
}
