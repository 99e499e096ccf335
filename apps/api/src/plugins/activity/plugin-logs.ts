import { Injectable } from '@nestjs/common';
import { Database } from '@penstock/db';
import { outputContext } from '@penstock/protocol';
import { Vault } from '@penstock/secrets';
import { z } from 'zod';

import type { PluginKey } from '../installed-plugin.ts';

const LINES_KEPT = 1000;

interface Printed {
  time: string;
  turn: string | null;
  actor: { id: string } | null;
  text: string;
}

const logLine = z.object({
  id: z.int(),
  time: z.string(),
  plugin_version: z.string(),
  turn_id: z.string().nullable(),
  user_id: z.string().nullable(),
  text: z.string(),
});
export type LogLine = z.infer<typeof logLine>;
export const logView = z.object({ items: z.array(logLine) });

/** The latest lines that each plugin has printed. They can quote users, so they are encrypted. */
@Injectable()
export class PluginLogs {
  constructor(
    private readonly database: Database,
    private readonly vault: Vault,
  ) {}

  async add(plugin: PluginKey & { hash: string }, lines: Printed[]): Promise<void> {
    const { plugin: plugins, pluginLog } = this.database.prisma;
    const { kind, id: pluginId, hash: version } = plugin;
    // A source that failed to load at its first save has printed, and is no plugin.
    if (lines.length === 0 || (await plugins.count({ where: { kind, id: pluginId } })) === 0)
      return;
    const where = { kind, pluginId };
    await pluginLog.createMany({
      data: lines.map(({ time, turn, actor, text }) => {
        const sealedText = this.vault.seal(text, outputContext(plugin.kind, plugin.id));
        return { ...where, version, time, turnId: turn, userId: actor?.id, sealedText };
      }),
    });
    const surplus = await pluginLog.findFirst({ where, orderBy: { id: 'desc' }, skip: LINES_KEPT });
    if (surplus) await pluginLog.deleteMany({ where: { ...where, id: { lte: surplus.id } } });
  }

  /** Oldest first. */
  async read(plugin: PluginKey, after: number): Promise<LogLine[]> {
    const rows = await this.database.prisma.pluginLog.findMany({
      where: { kind: plugin.kind, pluginId: plugin.id, id: { gt: after } },
      orderBy: { id: 'asc' },
    });
    return rows.map((row) => ({
      id: Number(row.id),
      time: row.time.toISOString(),
      plugin_version: row.version,
      turn_id: row.turnId,
      user_id: row.userId,
      text: String(this.vault.open(row.sealedText, outputContext(plugin.kind, plugin.id))),
    }));
  }
}
