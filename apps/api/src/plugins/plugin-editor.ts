import { BadRequestException, Injectable } from '@nestjs/common';
import { type Actor, type AuditEvent, AuditLog } from '@penstock/audit';
import { failedWith, type Prisma, type Transaction } from '@penstock/db';
import type { PluginKind } from '@penstock/protocol';

import { type AccessForm, grantsFrom } from '../access/index.ts';
import { type InstalledPlugin, pluginEventOf, type PluginKey } from './installed-plugin.ts';
import { NoSuchPlugin } from './plugin-access.ts';
import { PluginCatalogue } from './plugin-catalogue.ts';
import type { NewPluginForm, PluginChanges } from './plugin-forms.ts';
import { effectivePolicy } from './policy/policy.ts';
import { type NewVersion, Versions } from './source/versions.ts';

/** An id becomes part of a Python module's name. */
const IDENTIFIER = /^[\p{XID_Start}_]\p{XID_Continue}{0,127}$/u;

class IdTaken extends BadRequestException {
  constructor({ kind, id }: PluginKey) {
    super(`Another ${kind} has the id "${id}".`);
  }
}

/** Every change here commits together with its audit record. */
@Injectable()
export class PluginEditor {
  constructor(
    private readonly audit: AuditLog,
    private readonly catalogue: PluginCatalogue,
    private readonly versions: Versions,
  ) {}

  /** `alongside` runs in the same transaction, once the plugin is there. */
  async create(
    kind: PluginKind,
    form: NewPluginForm,
    author: Actor | null,
    alongside?: (tx: Transaction) => Promise<void>,
  ): Promise<InstalledPlugin> {
    const key = { kind, id: form.id.toLowerCase() };
    if (!IDENTIFIER.test(key.id)) {
      throw new BadRequestException(
        'An id has up to 128 letters, digits and underscores, and does not start with a digit.',
      );
    }
    if (await this.catalogue.find(kind, key.id)) throw new IdTaken(key);

    const draft = { ...key, policy: effectivePolicy({}), valves: { value: {}, seal: null } };
    const version = await this.versions.prepare(draft, form.content, author);
    const data = {
      ...key,
      name: form.name,
      meta: form.meta ?? {},
      grants: grantsFrom(form) ?? [],
      userId: version.row.authorId,
      versionId: version.row.id,
      // A tool waits to be chosen. A function could act at once, so it waits to be switched on.
      isActive: kind === 'tool',
    };
    await this.audit.change(saveEvent('plugin.create', version, form, author), async (tx) => {
      await tx.pluginVersion.create({ data: version.row });
      const { count } = await tx.plugin.createMany({ data, skipDuplicates: true });
      if (count === 0) throw new IdTaken(key);
      await alongside?.(tx);
    });
    return this.reread(key);
  }

  async update(
    plugin: InstalledPlugin,
    changes: PluginChanges,
    author: Actor,
  ): Promise<InstalledPlugin> {
    const source = changes.content ?? (await this.catalogue.source(plugin));
    const version = await this.versions.prepare(plugin, source, author);
    return this.change(plugin, saveEvent('plugin.update', version, changes, author), {
      name: changes.name,
      meta: changes.meta ?? undefined,
      grants: grantsFrom(changes),
      version: { create: version.row },
    });
  }

  toggle(plugin: InstalledPlugin, actor: Actor): Promise<InstalledPlugin> {
    const isActive = !plugin.isActive;
    const event = pluginEventOf('plugin.toggle', plugin, actor, { is_active: isActive });
    return this.change(plugin, event, { isActive });
  }

  toggleGlobal(plugin: InstalledPlugin, actor: Actor): Promise<InstalledPlugin> {
    const isGlobal = !plugin.isGlobal;
    const event = pluginEventOf('plugin.toggle_global', plugin, actor, { is_global: isGlobal });
    return this.change(plugin, event, { isGlobal });
  }

  share(plugin: InstalledPlugin, form: AccessForm, actor: Actor): Promise<InstalledPlugin> {
    const grants = grantsFrom(form);
    const event = pluginEventOf('plugin.share', plugin, actor, { access_grants: grants });
    return this.change(plugin, event, { grants });
  }

  /** Its valves and builds go with it. Its versions stay, since audit records name them. */
  async delete(plugin: InstalledPlugin, actor: Actor): Promise<void> {
    const { kind, id } = plugin;
    await this.audit.change(pluginEventOf('plugin.delete', plugin, actor), async (tx) => {
      const { count } = await tx.plugin.deleteMany({ where: { kind, id } });
      if (count === 0) throw new NoSuchPlugin(plugin, 'change');
      await tx.build.deleteMany({ where: { kind, pluginId: id } });
    });
  }

  private async change(
    { kind, id }: PluginKey,
    event: AuditEvent,
    data: Prisma.PluginUpdateInput,
  ): Promise<InstalledPlugin> {
    try {
      await this.audit.change(event, (tx) =>
        tx.plugin.update({ where: { kind_id: { kind, id } }, data }),
      );
    } catch (error) {
      throw failedWith(error, 'missing') ? new NoSuchPlugin({ kind, id }, 'change') : error;
    }
    return this.reread({ kind, id });
  }

  private async reread(key: PluginKey): Promise<InstalledPlugin> {
    const plugin = await this.catalogue.find(key.kind, key.id);
    if (!plugin) throw new NoSuchPlugin(key, 'change');
    return plugin;
  }
}

function saveEvent(
  action: string,
  { row, description }: NewVersion,
  form: PluginChanges,
  author: Actor | null,
): AuditEvent {
  const version = { version_id: row.id, lock_hash: row.lockHash ?? undefined };
  const detail = { type: description.type, ...version, access_grants: grantsFrom(form) };
  return pluginEventOf(action, { ...row, id: row.pluginId }, author, detail);
}
