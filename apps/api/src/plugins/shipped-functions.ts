import { readFile } from 'node:fs/promises';
import { setTimeout as sleep } from 'node:timers/promises';

import { Injectable, type OnApplicationBootstrap, type OnModuleDestroy } from '@nestjs/common';
import { Database } from '@penstock/db';
import { log } from '@penstock/logging';
import { shippedPath } from '@penstock/settings';

import { WorkerProbe } from '../workers/worker-probe.ts';
import { PluginEditor } from './plugin-editor.ts';

const SHIPPED = [
  // So that a model answers with nothing configured.
  { id: 'welcome', name: 'Welcome', file: 'welcome_pipe.py', isActive: true },
  { id: 'redaction', name: 'Redaction', file: 'sensitive_data_filter.ts', isActive: false },
];
type Shipped = (typeof SHIPPED)[number];

const WORKER_POLL_MS = 250;

/** Installs the functions that ship with Penstock, once: one that is deleted stays deleted. */
@Injectable()
export class ShippedFunctions implements OnApplicationBootstrap, OnModuleDestroy {
  /** Until this is false, the replica does not call itself ready. */
  isPending = true;
  private isStopping = false;
  private installation?: Promise<unknown>;

  constructor(
    private readonly database: Database,
    private readonly workers: WorkerProbe,
    private readonly editor: PluginEditor,
  ) {}

  async onApplicationBootstrap(): Promise<void> {
    const installations = SHIPPED.map((shipped) => this.installOnce(shipped));
    this.installation = Promise.all(installations).finally(() => (this.isPending = false));
    // In a cluster the workers may come later, and the API has to be alive meanwhile.
    if (await this.workers.ready()) await this.installation;
  }

  async onModuleDestroy(): Promise<void> {
    this.isStopping = true;
    await this.installation;
  }

  private async installOnce(shipped: Shipped): Promise<void> {
    try {
      while (!this.isStopping && !(await this.wasInstalled(shipped))) {
        if (await this.workers.ready()) await this.install(shipped);
        else await sleep(WORKER_POLL_MS);
      }
    } catch (error) {
      const anotherReplicaWasFirst = await this.wasInstalled(shipped).catch(() => false);
      if (anotherReplicaWasFirst) return;
      const about = { plugin_id: shipped.id, reason: String(error) };
      log.warn(about, 'A built-in function is left for the next start to install');
    }
  }

  private async wasInstalled({ id }: Shipped): Promise<boolean> {
    return (await this.database.prisma.flag.count({ where: flagOf(id) })) > 0;
  }

  private async install({ id, name, file, isActive }: Shipped): Promise<void> {
    const content = await readFile(shippedPath('examples', file), 'utf8');
    await this.editor.create('function', { id, name, content }, null, async (tx) => {
      await tx.flag.create({ data: flagOf(id) });
      await tx.plugin.updateMany({ where: { kind: 'function', id }, data: { isActive } });
    });
  }
}

function flagOf(id: string): { name: string } {
  return { name: `${id}-installed` };
}
