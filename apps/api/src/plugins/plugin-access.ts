import { HttpException, Injectable, UnauthorizedException } from '@nestjs/common';
import { AuditLog } from '@penstock/audit';
import type { PluginKind } from '@penstock/protocol';

import { may, type Permission } from '../access/index.ts';
import type { Caller, Requester } from '../identity/caller.ts';
import { type InstalledPlugin, pluginEventOf, type PluginKey } from './installed-plugin.ts';
import { PluginCatalogue } from './plugin-catalogue.ts';

/** Open WebUI's status for a plugin that is not there, which depends on what was asked of it. */
const MISSING_STATUS = {
  read: { tool: 404, function: 401 },
  update: { tool: 401, function: 400 },
  change: { tool: 401, function: 401 },
};
type Purpose = keyof typeof MISSING_STATUS;

export class NoSuchPlugin extends HttpException {
  constructor({ kind, id }: PluginKey, purpose: Purpose) {
    super(`There is no ${kind} "${id}".`, MISSING_STATUS[purpose][kind]);
  }
}

/** `code` is to read its versions, and to save new ones. */
type Wanted = Permission | 'code';

/**
 * A tool goes by its grants. A function may act on anyone's chat, so everyone may see an active one
 * and set their own valves for it, and only administrators may change it: its authors can propose
 * code, and no more. Until its first approval, a plugin is its authors' alone.
 */
export function mayOnPlugin(caller: Caller, wanted: Wanted, plugin: InstalledPlugin): boolean {
  if (caller.role === 'admin') return true;
  const isAuthor = caller.role === 'author' && may(caller, 'write', plugin);
  if (wanted === 'code' || !plugin.isApproved) return isAuthor;
  if (plugin.kind === 'tool') return may(caller, wanted, plugin);
  return wanted === 'read' && (plugin.isActive || isAuthor);
}

@Injectable()
export class PluginAccess {
  constructor(
    private readonly catalogue: PluginCatalogue,
    private readonly audit: AuditLog,
  ) {}

  async list(kind: PluginKind, caller: Caller, wanted: Permission): Promise<InstalledPlugin[]> {
    const plugins = await this.catalogue.all(kind);
    return plugins.filter((plugin) => mayOnPlugin(caller, wanted, plugin));
  }

  async get(
    key: PluginKey,
    { caller, actor }: Requester,
    wanted: Wanted,
    purpose: Purpose = 'read',
  ): Promise<InstalledPlugin> {
    const plugin = await this.catalogue.find(key.kind, key.id);
    if (!plugin) throw new NoSuchPlugin(key, purpose);
    if (mayOnPlugin(caller, wanted, plugin)) return plugin;

    const event = pluginEventOf('plugin.access', plugin, actor, { permission: wanted });
    await this.audit.record(event, 'denied');
    throw new UnauthorizedException(`You have no ${wanted} access to the ${key.kind} "${key.id}".`);
  }
}
