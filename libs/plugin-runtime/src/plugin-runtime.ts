import type { Bus } from '@penstock/bus';
import type { Sandbox } from '@penstock/sandbox';
import type { Settings } from '@penstock/settings';

import type { Environments } from './environments.ts';
import type { PlatformDoor } from './platform/platform-door.ts';
import { ProcessPool } from './process/process-pool.ts';
import { WarrantCheck } from './process/warrant-check.ts';
import { Reporter } from './reporter.ts';
import { type ApiSession, Hosting } from './session/hosting.ts';

/** What it takes to run plugins' code on this machine. */
export interface Facilities {
  sandbox: Sandbox;
  environments: Environments;
}

/** Runs plugins for a worker, each in long-lived, sandboxed processes of its own. */
export class PluginRuntime {
  private readonly reporter: Reporter;
  readonly processes: ProcessPool;
  private readonly warrants: WarrantCheck;

  constructor(
    settings: Settings,
    bus: Bus,
    private readonly facilities: Facilities,
    private readonly door: PlatformDoor,
  ) {
    this.reporter = new Reporter(bus);
    this.processes = new ProcessPool({
      settings,
      pool: settings.PENSTOCK_POOLS.get(settings.PENSTOCK_POOL),
      sandbox: facilities.sandbox,
      reporter: this.reporter,
      door: door.port,
    });
    this.warrants = new WarrantCheck(bus, this.processes);
  }

  /** Takes on the plugins that a session with the API is about to name. */
  host(session: ApiSession): Hosting {
    if (!this.facilities.sandbox.enforced) session.note('unconfined', null);
    return new Hosting(session, this.processes, this.facilities.environments, this.door);
  }

  /** Hears when some plugin comes to have no free slot, and when all have one again. */
  onCrowding(listener: (crowded: boolean) => void): void {
    this.processes.occupancy.onCrowding = listener;
  }

  async close(): Promise<void> {
    this.warrants.stop();
    await this.processes.close();
    this.door.close();
    await this.reporter.close();
  }
}
