import { existsSync, realpathSync } from 'node:fs';
import path from 'node:path';

import { log } from '@penstock/logging';
import { readCertificates } from '@penstock/outbound';
import { StartupError } from '@penstock/settings';

import { ConfinedProcess } from './confined-process.ts';
import { systemPaths } from './confinement/files.ts';
import { GPU_FILES } from './confinement/gpu.ts';
import type { Confined, Launch, Sandbox } from './contract.ts';
import { Egress, type Network } from './egress/egress.ts';
import { Gateway } from './egress/gateway.ts';
import type { Lookup } from './egress/names.ts';
import { Watchdog } from './limits/watchdog.ts';
import type { SandboxSettings } from './settings.ts';
import { Supervisor } from './supervisor/supervisor.ts';
import { isWithin } from './workspace.ts';

export class Enforced implements Sandbox {
  readonly enforced = true;
  private readonly watchdog = new Watchdog();
  private replacement?: Promise<void>;
  private closed = false;

  private constructor(
    private readonly settings: SandboxSettings,
    private readonly network: Network,
    private readonly startSupervisor: () => Promise<Supervisor>,
    private supervisor: Supervisor,
  ) {
    void supervisor.ended.then(() => this.replaceSupervisor());
  }

  static async open(settings: SandboxSettings, python: string, lookup: Lookup): Promise<Enforced> {
    const certificates = await readCertificates(settings);
    const start = (): Promise<Supervisor> =>
      Supervisor.start(python, settings.PENSTOCK_LANDLOCK_ABI, certificates);
    const supervisor = await start();
    const network = { gateway: await Gateway.open(), lookup, proxies: settings, certificates };
    return new Enforced(settings, network, start, supervisor);
  }

  get interpreter(): string {
    return this.supervisor.interpreter;
  }

  get scratch(): string {
    return path.join(this.supervisor.folder, 'scratch');
  }

  launch(request: Launch): Confined {
    const { supervisor, watchdog } = this;
    if (!supervisor.running) {
      this.replaceSupervisor();
      throw new Error(`The sandbox is ${this.closed ? 'closed' : 'restarting'}.`);
    }
    const command = path.isAbsolute(request.command) ? [request.command] : [];
    const system = [...systemPaths(supervisor.installation), ...(request.gpu ? GPU_FILES : [])];
    const offered = [...system, ...command].filter(existsSync);
    const readable = [...offered, ...request.readable].map((file) => realpathSync(file));
    this.refuseToExpose([...readable, request.dataDir, ...(request.writable ?? [])]);
    const egress = new Egress(this.network, request);
    return new ConfinedProcess({ ...request, readable }, { supervisor, watchdog, egress });
  }

  async close(): Promise<void> {
    this.closed = true;
    await this.replacement;
    await this.supervisor.stop();
    this.network.gateway.close();
  }

  private refuseToExpose(granted: string[]): void {
    const { PENSTOCK_DATA_DIR: data } = this.settings;
    const real = (file: string): string => (existsSync(file) ? realpathSync(file) : file);
    for (const secret of [real(data), this.supervisor.folder]) {
      const folder = granted.find((each) => isWithin(secret, real(each)));
      if (!folder) continue;
      throw new StartupError(
        `Plugins can read ${folder}, which holds ${secret}. Keep PENSTOCK_DATA_DIR and TMPDIR outside it.`,
      );
    }
  }

  private replaceSupervisor(): void {
    if (this.closed) return;
    this.replacement ??= this.startSupervisor()
      .then((supervisor) => {
        this.supervisor = supervisor;
        void supervisor.ended.then(() => this.replaceSupervisor());
      })
      .catch((error: unknown) => log.error({ err: error }, 'The sandbox could not be restarted'))
      .finally(() => (this.replacement = undefined));
  }
}
