import { isDeepStrictEqual } from 'node:util';

import { BadRequestException, Body, Controller, Delete, Get, Post, Query } from '@nestjs/common';
import type { JsonObject, PluginKind } from '@penstock/protocol';
import { z } from 'zod';

import { type AccessForm, accessForm, grantsFrom } from '../access/index.ts';
import { Returns } from '../http/returns.ts';
import {
  type Caller,
  CurrentCaller,
  CurrentRequester,
  type Requester,
} from '../identity/caller.ts';
import { Permit } from '../identity/permit.ts';
import { ServerRegistry } from '../tool-servers/server-registry.ts';
import type { InstalledPlugin, PluginKey } from './installed-plugin.ts';
import { type ChoiceList, choiceList } from './offers.ts';
import { mayOnPlugin, PluginAccess } from './plugin-access.ts';
import { PluginCatalogue } from './plugin-catalogue.ts';
import { PluginEditor } from './plugin-editor.ts';
import {
  type ExportOptions,
  exportOptions,
  type NewPluginForm,
  newPluginForm,
  type PluginChanges,
  pluginChanges,
} from './plugin-forms.ts';
import { Key, Kind, PLUGIN_ROOTS } from './plugin-routes.ts';
import {
  type PluginView,
  pluginView,
  recordOf,
  type SourceView,
  sourceView,
} from './plugin-views.ts';
import { proposedGrants } from './policy/proposals.ts';
import { ValveSchema } from './valves/valve-schema.ts';

@Controller(PLUGIN_ROOTS)
@Permit('user')
export class PluginsController {
  constructor(
    private readonly access: PluginAccess,
    private readonly catalogue: PluginCatalogue,
    private readonly editor: PluginEditor,
    private readonly servers: ServerRegistry,
  ) {}

  /** All that a chat can name in `tool_ids`, or every function. */
  @Get()
  @Returns(choiceList)
  async all(@Kind() kind: PluginKind, @CurrentCaller() caller: Caller): Promise<ChoiceList> {
    const servers = kind === 'tool' ? await this.servers.recordsFor(caller) : [];
    return choiceList.parse([...(await this.list(kind, caller)), ...servers]);
  }

  @Get('list')
  @Returns(z.array(pluginView))
  async list(@Kind() kind: PluginKind, @CurrentCaller() caller: Caller): Promise<PluginView[]> {
    const plugins = await this.access.list(kind, caller, 'read');
    return plugins.map((plugin) => recordOf(plugin, caller));
  }

  @Get('export')
  @Permit('admin')
  async export(
    @Kind() kind: PluginKind,
    @Query({ schema: exportOptions }) options: ExportOptions,
    @CurrentCaller() caller: Caller,
  ): Promise<JsonObject[]> {
    const plugins = await this.access.list(kind, caller, 'write');
    const exported = plugins.map(async (plugin) => {
      const record = await this.withSource(plugin, caller);
      const valves = new ValveSchema(plugin.description.valves).show(plugin.valves.value);
      return options.include_valves ? { ...record, valves } : record;
    });
    return Promise.all(exported);
  }

  @Post('create')
  @Returns(sourceView)
  @Permit('author')
  async create(
    @Kind() kind: PluginKind,
    @Body({ schema: newPluginForm }) form: NewPluginForm,
    @CurrentRequester() { caller, actor }: Requester,
  ): Promise<SourceView> {
    const plugin = await this.editor.create(kind, form, actor);
    const { content: _, ...record } = await this.withSource(plugin, caller);
    return record;
  }

  /** A source may hold keys, so those who may only use a tool do not get it. */
  @Get('id/:id')
  @Returns(sourceView)
  async get(@Key() key: PluginKey, @CurrentRequester() by: Requester): Promise<SourceView> {
    const plugin = await this.access.get(key, by, key.kind === 'tool' ? 'read' : 'code');
    const mayReadSource = key.kind === 'function' || mayOnPlugin(by.caller, 'write', plugin);
    return mayReadSource ? this.withSource(plugin, by.caller) : recordOf(plugin, by.caller);
  }

  @Post('id/:id/update')
  @Returns(sourceView)
  @Permit('author')
  async update(
    @Key() key: PluginKey,
    @Body({ schema: pluginChanges }) changes: PluginChanges,
    @CurrentRequester() by: Requester,
  ): Promise<SourceView> {
    const plugin = await this.access.get(key, by, 'code', 'update');
    // Only code waits for approval, so anything else takes the right to change the plugin itself.
    const isReshared = !isDeepStrictEqual(grantsFrom(changes) ?? plugin.grants, plugin.grants);
    if (isReshared || changes.content === undefined) await this.access.get(key, by, 'write');
    return this.withSource(await this.editor.update(plugin, changes, by.actor), by.caller);
  }

  @Post('id/:id/toggle')
  async toggle(@Key() key: PluginKey, @CurrentRequester() by: Requester): Promise<JsonObject> {
    const plugin = await this.access.get(key, by, 'write', 'change');
    return recordOf(await this.editor.toggle(plugin, by.actor), by.caller);
  }

  @Post('id/:id/toggle/global')
  @Permit('admin')
  async toggleGlobal(
    @Key() key: PluginKey,
    @CurrentRequester() by: Requester,
  ): Promise<JsonObject> {
    if (key.kind === 'tool') throw new BadRequestException('Only a function can be global.');
    const plugin = await this.access.get(key, by, 'write', 'change');
    return recordOf(await this.editor.toggleGlobal(plugin, by.actor), by.caller);
  }

  @Post('id/:id/access/update')
  async share(
    @Key() key: PluginKey,
    @Body({ schema: accessForm }) form: AccessForm,
    @CurrentRequester() by: Requester,
  ): Promise<JsonObject> {
    const plugin = await this.access.get(key, by, 'write');
    return recordOf(await this.editor.share(plugin, form, by.actor), by.caller);
  }

  @Delete('id/:id/delete')
  async delete(@Key() key: PluginKey, @CurrentRequester() by: Requester): Promise<boolean> {
    await this.editor.delete(await this.access.get(key, by, 'write', 'change'), by.actor);
    return true;
  }

  private async withSource(plugin: InstalledPlugin, caller: Caller): Promise<SourceView> {
    const content = await this.catalogue.source(plugin);
    return {
      ...recordOf(plugin, caller),
      content,
      pending_version_id: await this.catalogue.pendingVersionId(plugin),
      // Some come from its valves.
      proposed_egress: mayOnPlugin(caller, 'write', plugin) ? proposedGrants(plugin, content) : [],
    };
  }
}
