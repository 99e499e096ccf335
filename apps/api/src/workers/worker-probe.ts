import { Inject, Injectable } from '@nestjs/common';
import { Bus } from '@penstock/bus';
import { DEFAULT_POOL, filterService, providerService, toolService } from '@penstock/protocol';
import { SETTINGS, type Settings } from '@penstock/settings';

@Injectable()
export class WorkerProbe {
  constructor(
    private readonly bus: Bus,
    @Inject(SETTINGS) private readonly settings: Settings,
  ) {}

  /** Whether there is a worker of each kind that most turns need. */
  async ready(): Promise<boolean> {
    const answers = await Promise.all([
      this.bus.isServed(filterService, DEFAULT_POOL),
      this.bus.isServed(toolService, DEFAULT_POOL),
      this.bus.isServed(providerService, this.settings.PENSTOCK_PROVIDER_POOL),
    ]);
    return answers.every(Boolean);
  }
}
