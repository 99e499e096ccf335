import { isDeepStrictEqual } from 'node:util';

import { ConflictException, Injectable } from '@nestjs/common';
import { Database } from '@penstock/db';
import { parseFrontmatter } from '@penstock/plugin-source';
import { type JsonObject, mapValues, type PluginKind } from '@penstock/protocol';

import type { Grant } from '../../access/index.ts';
import { Custody } from '../../governance/custody.ts';
import { describeError } from '../../http/errors.ts';
import type { Requester } from '../../identity/caller.ts';
import { type InstalledPlugin, PluginCatalogue } from '../../plugins/index.ts';
import { PluginEditor } from '../../plugins/plugin-editor.ts';
import { Policies } from '../../plugins/policy/policies.ts';
import { effectivePolicy } from '../../plugins/policy/policy.ts';
import { type ValveAddress, Valves } from '../../plugins/valves/valves.ts';
import type { Item, Proposal } from '../import-forms.ts';
import { type ServiceMover, type State, Unfinished } from '../mover.ts';
import { proposalFor } from '../proposals.ts';

type Plugin = Item<PluginKind>;

@Injectable()
export class PluginMovers {
  constructor(
    private readonly database: Database,
    private readonly catalogue: PluginCatalogue,
    private readonly editor: PluginEditor,
    private readonly valves: Valves,
    private readonly policies: Policies,
    private readonly custody: Custody,
  ) {}

  of(kind: PluginKind): ServiceMover<Plugin> {
    return {
      states: async () => (await this.catalogue.all(kind)).map(stateOf),
      save: (item, by) => this.save(kind, item, by),
      proposalFor: (item) => this.propose(kind, item),
    };
  }

  userValvesOf(kind: PluginKind): ServiceMover<Item<'tool_user_valves'>> {
    const find = async (both: string): Promise<ValveAddress & { stored?: JsonObject }> => {
      const [id = '', userId = ''] = both.split(/\/(.*)/s);
      const plugin = await this.catalogue.find(kind, id);
      const found = plugin && (await this.catalogue.userValves(plugin, userId));
      return { kind, id, userId, scope: 'userValves', ...(found?.seal && { stored: found.value }) };
    };
    return {
      async states(ids) {
        const states = [];
        for (const id of ids) states.push({ id, stored: (await find(id)).stored });
        return states.filter(({ stored }) => stored);
      },
      save: async ({ id, valves }, by) => {
        const { stored = {}, ...address } = await find(id);
        await this.valves.update(address, replacing(stored, valves), undefined, by);
      },
    };
  }

  private async save(kind: PluginKind, item: Plugin, by: Requester): Promise<void> {
    const { id, name, content, meta } = item;
    const existing = await this.catalogue.find(kind, id);
    const isCurrent = existing && (await this.catalogue.source(existing)) === content;
    const plugin = existing
      ? await this.editor.update(existing, { name, meta, ...(!isCurrent && { content }) }, by.actor)
      : await this.editor.create(kind, { id, name, content, meta }, by.actor);
    try {
      await this.setUp(plugin, item, by);
    } catch (error) {
      const standing = existing ? '' : 'It is saved, but neither shared nor put to use. ';
      throw new Unfinished(standing + describeError(error).body.detail);
    }
  }

  /** Others get to use it last, once it has its valves. */
  private async setUp(plugin: InstalledPlugin, item: Plugin, by: Requester): Promise<void> {
    const { kind, id, description } = plugin;
    if (await this.catalogue.pendingVersionId(plugin)) {
      throw new ConflictException('Its source waits for approval. Import again after that.');
    }
    const valves = item.valves && replacing(plugin.valves.value, item.valves);
    if (description.valves && valves && Object.keys(valves).length > 0) {
      await this.valves.update({ kind, id, scope: 'valves' }, valves, undefined, by);
    }
    const isSwitchable = description.type === 'filter' && description.toggle;
    if (isSwitchable && !item.startsOn && !plugin.policyChoices.value.activation) {
      await this.policies.update({ kind, id }, { activation: 'opt_in' }, undefined, by);
    }
    const grants = [...item.grants, ...(await this.handOver(plugin, item, by))];
    if (!isDeepStrictEqual(grants, plugin.grants)) {
      await this.editor.share(plugin, { access_grants: grants }, by.actor);
    }
    if (kind === 'tool') return;
    if (item.isGlobal === !plugin.isGlobal) await this.editor.toggleGlobal(plugin, by.actor);
    if (item.isActive === !plugin.isActive) await this.editor.toggle(plugin, by.actor);
  }

  /** A plain user cannot own a plugin here, so a tool's owner gets write access instead. */
  private async handOver(
    plugin: InstalledPlugin,
    { userId }: Plugin,
    { actor }: Requester,
  ): Promise<Grant[]> {
    if (!userId || userId === plugin.userId) return [];
    const owner = await this.database.prisma.user.findUnique({ where: { id: userId } });
    if (owner?.role === 'admin' && owner.isActive) {
      await this.custody.transfer(plugin, userId, actor);
      return [];
    }
    if (plugin.kind === 'function') return [];
    return [{ principal_type: 'user', principal_id: userId, permission: 'write' }];
  }

  /** On a dry run it is not loaded, and its text has to tell what its description would. */
  private async propose(kind: PluginKind, item: Plugin): Promise<Proposal | undefined> {
    const plugin = await this.catalogue.find(kind, item.id);
    if (plugin) {
      const holds = plugin.description.outletEdits && !plugin.policyChoices.value.outlet;
      return proposalFor(plugin, await this.catalogue.source(plugin), holds);
    }
    const draft = {
      valves: { value: item.valves ?? {}, seal: null },
      description: { valves: null },
      manifest: parseFrontmatter(item.content),
      policy: effectivePolicy({}),
    };
    return proposalFor(draft, item.content, /\bdef outlet\(/.test(item.content));
  }
}

/** Its policy is left out, since that is Penstock's own. A tool is switched on by its approval. */
function stateOf(plugin: InstalledPlugin): State & JsonObject {
  const { id, kind, hash, name, meta, grants, isActive, isGlobal, valves } = plugin;
  const switches = kind === 'function' && { isActive, isGlobal };
  return { id, hash, name, meta, grants, valves: valves.value, ...switches };
}

/** A form that also returns to their defaults the valves which it does not name. */
function replacing(stored: JsonObject, wanted: JsonObject): JsonObject {
  return { ...mapValues(stored, () => null), ...wanted };
}
