import { timingSafeEqual } from 'node:crypto';

import { Injectable, type OnModuleInit } from '@nestjs/common';
import { type Actor, type AuditEntry, AuditLog, entryOf } from '@penstock/audit';
import { Bus } from '@penstock/bus';
import { Database, type Statement } from '@penstock/db';
import { log } from '@penstock/logging';
import {
  type Activity,
  type ActivityReport,
  activityService,
  DEFAULT_POOL,
  Fault,
} from '@penstock/protocol';

import { pluginEventOf } from '../installed-plugin.ts';
import { PluginCatalogue } from '../plugin-catalogue.ts';
import { PluginLogs } from './plugin-logs.ts';

const ACTORS: Statement = {
  name: 'actors-of-turns',
  text: `SELECT DISTINCT ON (turn_id) turn_id AS turn, actor FROM audit_log
    WHERE turn_id = ANY($1) AND plugin_id = $2 AND actor IS NOT NULL`,
};

/** Stores what workers report of their plugins' processes. */
@Injectable()
export class ActivityIntake implements OnModuleInit {
  constructor(
    private readonly bus: Bus,
    private readonly audit: AuditLog,
    private readonly database: Database,
    private readonly catalogue: PluginCatalogue,
    private readonly logs: PluginLogs,
  ) {}

  async onModuleInit(): Promise<void> {
    await this.bus.listen(activityService, DEFAULT_POOL, (session) =>
      session.serve({
        report: (report) => this.store(report),
        revoked: (warrants) => this.catalogue.revokedWarrants(warrants),
      }),
    );
  }

  private async store(report: ActivityReport): Promise<null> {
    const [given, due] = [report.ticket, this.catalogue.ticketFor(report)].map((t) =>
      Buffer.from(t),
    );
    if (given!.length !== due!.length || !timingSafeEqual(given!, due!)) {
      throw new Fault('forbidden', 'That plugin was not given to this worker.');
    }
    const actors = await this.actorsIn(report);
    const attributed = report.activities.map((activity) => {
      const actor = actors.get(activity.turn ?? '') ?? null;
      return { ...activity, actor, turn: actor && activity.turn };
    });

    const entries = attributed.flatMap((activity) => entriesFor(activity, report));
    if (entries.length > 0) await this.audit.open(entries);
    const lines = attributed.filter((activity) => activity.type === 'output');
    // A retry for the sake of the log would audit the rest twice.
    await this.logs.add(report, lines).catch((error: unknown) => {
      log.warn(
        { plugin_id: report.id, reason: String(error) },
        "Could not store a plugin's output",
      );
    });
    return null;
  }

  /** A turn counts only if the audit shows that it involved this plugin. */
  private async actorsIn({ id, activities }: ActivityReport): Promise<Map<string, Actor>> {
    const turns = [...new Set(activities.flatMap(({ turn }) => turn ?? []))];
    if (turns.length === 0) return new Map();
    const rows = await this.database
      .query<{ turn: string; actor: Actor }>(ACTORS, [turns, id])
      .catch(() => Promise.reject(new Fault('audit_unavailable', 'The audit cannot be read.')));
    return new Map(rows.map(({ turn, actor }) => [turn, actor]));
  }
}

function entriesFor(
  activity: Activity & { actor: Actor | null },
  plugin: ActivityReport,
): AuditEntry[] {
  if (activity.type === 'output') return [];
  const { type, time, turn, actor, ...detail } = activity;
  const action = type === 'connection' ? 'sandbox.connect' : 'sandbox.kill';
  const event = { ...pluginEventOf(action, plugin, actor, detail), turnId: turn ?? undefined };
  const allowed = activity.type === 'connection' && activity.allowed;
  return [entryOf(event, allowed ? 'success' : 'denied', new Date(time))];
}
