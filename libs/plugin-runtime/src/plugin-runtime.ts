import type { PluginEnvironments } from '@penstock/python-host';
import type { Settings } from '@penstock/settings';

import { PluginProcess } from './process/plugin-process.ts';
import { ProcessPool } from './process/process-pool.ts';
import { type ApiSession, Hosting } from './session/hosting.ts';

/** Runs plugins for a worker, each in long-lived processes of its own. */
export class PluginRuntime {
  private readonly pool: ProcessPool;

  constructor(
    settings: Settings,
    private readonly environments: PluginEnvironments,
  ) {
    this.pool = new ProcessPool(
      (binding, code) => new PluginProcess({ binding, ...code, settings }),
    );
  }

  /** Takes on the plugins that a session with the API is about to name. */
  host(session: ApiSession): Hosting {
    return new Hosting(session, this.pool, this.environments);
  }

  close(): void {
    this.pool.close();
  }
}
