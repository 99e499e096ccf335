import { BadRequestException, Injectable } from '@nestjs/common';
import { type Actor, type AuditEvent, AuditLog } from '@penstock/audit';
import { failedWith, type Prisma, type Transaction } from '@penstock/db';
import type { PluginKind } from '@penstock/protocol';

import { type AccessForm, grantsFrom } from '../access/index.ts';
import { ReviewRule } from '../access/review-rule.ts';
import {
  type InstalledPlugin,
  pluginEventOf,
  type PluginKey,
  requireRunnable,
} from './installed-plugin.ts';
import { NoSuchPlugin } from './plugin-access.ts';
import { PluginCatalogue } from './plugin-catalogue.ts';
import type { NewPluginForm, PluginChanges } from './plugin-forms.ts';
import { effectivePolicy } from './policy/policy.ts';
import { confined, NO_VALVES } from './source/confined.ts';
import { type Labels, liveAt, lockPlugin, submit } from './source/release.ts';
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
    private readonly rule: ReviewRule,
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

    const isApproved = await this.rule.goesLive(author);
    const createdAt = new Date();
    const draft = { ...key, createdAt, policy: effectivePolicy({}), valves: NO_VALVES };
    const version = await this.versions.prepare(
      isApproved ? draft : confined(draft),
      form.content,
      author,
    );
    const data = {
      ...key,
      name: form.name,
      meta: form.meta ?? {},
      grants: grantsFrom(form) ?? [],
      userId: version.row.authorId,
      versionId: version.row.id,
      // A tool waits to be chosen. A function could act at once, so it waits to be switched on.
      isActive: isApproved && kind === 'tool',
      isApproved,
      createdAt,
    };
    const action = isApproved ? 'plugin.create' : 'plugin.submit';
    await this.audit.change(saveEvent(action, version, form, author), async (tx) => {
      await tx.pluginVersion.create({ data: version.row });
      const { count } = await tx.plugin.createMany({ data, skipDuplicates: true });
      if (count === 0) throw new IdTaken(key);
      if (!isApproved) await submit(tx, version, {});
      await alongside?.(tx);
    });
    return this.reread(key);
  }

  /** Without `content`, it makes no version. */
  async update(
    plugin: InstalledPlugin,
    changes: PluginChanges,
    author: Actor,
  ): Promise<InstalledPlugin> {
    if (changes.content === undefined) {
      const grants = grantsFrom(changes);
      const event = pluginEventOf('plugin.update', plugin, author, { access_grants: grants });
      return this.change(plugin, event, { ...labelsIn(changes), grants });
    }
    const goesLive = await this.rule.goesLive(author);
    const draft = goesLive && !plugin.isKilled ? plugin : confined(plugin);
    const version = await this.versions.prepare(draft, changes.content, author);
    const event = saveEvent(goesLive ? 'plugin.update' : 'plugin.submit', version, changes, author);
    return this.save(plugin, version, changes, { goesLive, event });
  }

  /** Saves an earlier version's code and lock again, as any other save. Gives the new one's id. */
  async rollBack(earlier: InstalledPlugin, author: Actor): Promise<string> {
    const goesLive = await this.rule.goesLive(author);
    const version = this.versions.versionOf(earlier, await this.catalogue.source(earlier), author);
    const event = saveEvent(goesLive ? 'plugin.rollback' : 'plugin.submit', version, {}, author);
    event.detail!.restores = earlier.versionId;
    await this.save(earlier, version, {}, { goesLive, event });
    return version.row.id;
  }

  toggle(plugin: InstalledPlugin, actor: Actor): Promise<InstalledPlugin> {
    requireRunnable(plugin);
    const isActive = !plugin.isActive;
    const event = pluginEventOf('plugin.toggle', plugin, actor, { is_active: isActive });
    return this.change(plugin, event, { isActive }, { isKilled: false });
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

  private async save(
    plugin: InstalledPlugin,
    version: NewVersion,
    changes: PluginChanges,
    { goesLive, event }: { goesLive: boolean; event: AuditEvent },
  ): Promise<InstalledPlugin> {
    const labels = labelsIn(changes);
    await this.audit.change(event, async (tx) => {
      const current = await lockPlugin(tx, plugin);
      const { id: versionId } = await tx.pluginVersion.create({ data: version.row });
      const shown = goesLive
        ? { ...labels, ...liveAt(versionId, current) }
        : !current.isApproved && { ...labels, versionId };
      const data = { ...shown, grants: grantsFrom(changes) };
      await tx.plugin.updateMany({ where: { kind: plugin.kind, id: plugin.id }, data });
      if (!goesLive) await submit(tx, version, labels);
    });
    return this.reread(plugin);
  }

  private async change(
    { kind, id }: PluginKey,
    event: AuditEvent,
    data: Prisma.PluginUpdateInput,
    condition?: Pick<Prisma.PluginWhereInput, 'isKilled'>,
  ): Promise<InstalledPlugin> {
    try {
      await this.audit.change(event, (tx) =>
        tx.plugin.update({ where: { kind_id: { kind, id }, ...condition }, data }),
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

function labelsIn({ name, meta }: PluginChanges): Labels {
  return { name, meta: meta ?? undefined };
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
