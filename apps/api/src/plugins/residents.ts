import { Inject, Injectable, type OnModuleInit } from '@nestjs/common';
import { AuditLog } from '@penstock/audit';
import { Bus, type ServerSession } from '@penstock/bus';
import {
  DEFAULT_POOL,
  Fault,
  filterService,
  type ResidentService,
  residentService,
} from '@penstock/protocol';
import { SETTINGS, type Settings } from '@penstock/settings';

import {
  type BoundPlugin,
  codeOf,
  type HostingService,
  NO_TURN,
} from '../workers/plugin-session.ts';
import { pluginEventOf } from './installed-plugin.ts';
import { PluginCatalogue } from './plugin-catalogue.ts';
import { HOSTS } from './plugin-inspector.ts';

/**
 * Tells workers which plugins to load ahead: all of a declared pool's, or else the global filters.
 * Each load is audited as a run.
 */
@Injectable()
export class Residents implements OnModuleInit {
  constructor(
    private readonly bus: Bus,
    private readonly audit: AuditLog,
    private readonly catalogue: PluginCatalogue,
    @Inject(SETTINGS) private readonly settings: Settings,
  ) {}

  async onModuleInit(): Promise<void> {
    const declared = this.settings.PENSTOCK_POOLS;
    for (const pool of new Set([DEFAULT_POOL, ...declared.keys()])) {
      for (const host of declared.has(pool) ? new Set(Object.values(HOSTS)) : [filterService]) {
        await this.bus.listen(residentService(host), pool, (session) =>
          this.accept(session, host, pool),
        );
      }
    }
  }

  private accept(
    session: ServerSession<ResidentService>,
    host: HostingService,
    pool: string,
  ): void {
    const plugins: BoundPlugin[] = [];
    const detail: { pool: string; sandbox?: 'off' } = { pool };
    session.serve({
      ...NO_TURN,
      ...codeOf(plugins),
      unconfined: () => void (detail.sandbox = 'off'),
      next: async () => {
        plugins.push(...(await this.pluginsOf(host, pool)));
        const bindings = plugins.map(({ binding, hooks }) => ({ ...binding, hooks }));
        session.note('begin', { turn: null, plugins: bindings });
        const position = await session.call('choose', null);
        if (position === null) return false;

        const event = pluginEventOf('plugin.load', bindings[position]!, null, detail);
        await this.audit
          .attempt(event, () => session.call('load', position))
          .catch((error: unknown) => {
            // One plugin's failure is in the audit and its log, and must not hold up the others.
            if (Fault.from(error).code === 'audit_unavailable') throw error;
          });
        return true;
      },
    });
  }

  private async pluginsOf(host: HostingService, pool: string): Promise<BoundPlugin[]> {
    const installed = await Promise.all([
      this.catalogue.all('tool'),
      this.catalogue.activeFunctions(),
    ]);
    const own = installed
      .flat()
      .filter(
        (one) => one.isActive && one.policy.pool === pool && HOSTS[one.description.type] === host,
      );
    const wanted = this.settings.PENSTOCK_POOLS.has(pool) ? own : own.filter((one) => one.isGlobal);
    return Promise.all(wanted.map((plugin) => this.catalogue.bind(plugin, null)));
  }
}
