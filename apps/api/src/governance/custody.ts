import { randomUUID } from 'node:crypto';

import { BadRequestException, Injectable } from '@nestjs/common';
import { type Actor, AuditLog } from '@penstock/audit';

import type { InstalledPlugin } from '../plugins/index.ts';
import { pluginEventOf } from '../plugins/installed-plugin.ts';
import { lockPlugin } from '../plugins/source/release.ts';

/** What an administrator can do to a plugin over its owner's head. */
@Injectable()
export class Custody {
  constructor(private readonly audit: AuditLog) {}

  /** Switches it off for good. Replicas and workers see the revoked warrant, and end its work. */
  async kill(plugin: InstalledPlugin, reason: string | undefined, actor: Actor): Promise<void> {
    await this.audit.change(pluginEventOf('plugin.kill', plugin, actor, { reason }), async (tx) => {
      const { warrant } = await lockPlugin(tx, plugin);
      await tx.revokedWarrant.create({ data: { warrant } });
      const data = { isKilled: true, isActive: false, warrant: randomUUID() };
      await tx.plugin.updateMany({ where: { kind: plugin.kind, id: plugin.id }, data });
    });
  }

  /** Lets it be switched on again. */
  async revive(plugin: InstalledPlugin, actor: Actor): Promise<void> {
    await this.audit.change(pluginEventOf('plugin.revive', plugin, actor), async (tx) => {
      const { kind, id } = await lockPlugin(tx, plugin);
      await tx.plugin.updateMany({ where: { kind, id }, data: { isKilled: false } });
    });
  }

  async transfer(plugin: InstalledPlugin, userId: string, actor: Actor): Promise<void> {
    const detail = { user_id: userId, previous_user_id: plugin.userId };
    await this.audit.change(pluginEventOf('plugin.transfer', plugin, actor, detail), async (tx) => {
      const { kind, id } = await lockPlugin(tx, plugin);
      const heirs = await tx.user.count({
        where: { id: userId, isActive: true, role: { in: ['admin', 'author'] } },
      });
      if (heirs === 0) {
        throw new BadRequestException('An owner must be an active author or administrator.');
      }
      await tx.plugin.updateMany({ where: { kind, id }, data: { userId } });
    });
  }
}
