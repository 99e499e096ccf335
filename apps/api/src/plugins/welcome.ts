import { readFile } from 'node:fs/promises';
import { setTimeout as sleep } from 'node:timers/promises';

import { Injectable, type OnApplicationBootstrap, type OnModuleDestroy } from '@nestjs/common';
import { Database } from '@penstock/db';
import { log } from '@penstock/logging';
import { shippedPath } from '@penstock/settings';

import { WorkerProbe } from '../workers/worker-probe.ts';
import { PluginEditor } from './plugin-editor.ts';

const ID = 'welcome';
const FLAG = { name: 'welcome-installed' };
const WORKER_POLL_MS = 250;

/** Installs a pipe on the very first start, so that a model answers with nothing configured. */
@Injectable()
export class Welcome implements OnApplicationBootstrap, OnModuleDestroy {
  /** Until this is false, the replica does not call itself ready. */
  isPending = true;
  private isStopping = false;
  private installation?: Promise<void>;

  constructor(
    private readonly database: Database,
    private readonly workers: WorkerProbe,
    private readonly editor: PluginEditor,
  ) {}

  async onApplicationBootstrap(): Promise<void> {
    this.installation = this.installOnce().finally(() => (this.isPending = false));
    // In a cluster the workers may come later, and the API has to be alive meanwhile.
    if (await this.workers.ready()) await this.installation;
  }

  async onModuleDestroy(): Promise<void> {
    this.isStopping = true;
    await this.installation;
  }

  private async installOnce(): Promise<void> {
    try {
      while (!this.isStopping && !(await this.wasInstalled())) {
        if (await this.workers.ready()) await this.install();
        else await sleep(WORKER_POLL_MS);
      }
    } catch (error) {
      const anotherReplicaWasFirst = await this.wasInstalled().catch(() => false);
      if (anotherReplicaWasFirst) return;
      log.warn({ reason: String(error) }, 'The welcome pipe is left for the next start to install');
    }
  }

  private async wasInstalled(): Promise<boolean> {
    return (await this.database.prisma.flag.count({ where: FLAG })) > 0;
  }

  private async install(): Promise<void> {
    const content = await readFile(shippedPath('examples', 'welcome_pipe.py'), 'utf8');
    const form = { id: ID, name: 'Welcome', content };
    await this.editor.create('function', form, null, async (tx) => {
      await tx.flag.create({ data: FLAG });
      await tx.plugin.updateMany({ where: { kind: 'function', id: ID }, data: { isActive: true } });
    });
  }
}
