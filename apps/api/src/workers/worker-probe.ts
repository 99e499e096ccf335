import { Injectable } from '@nestjs/common';
import { Bus } from '@penstock/bus';
import { DEFAULT_POOL, filterService, providerService, toolService } from '@penstock/protocol';

@Injectable()
export class WorkerProbe {
  constructor(private readonly bus: Bus) {}

  /** Whether the default pool has a worker of each kind. */
  async ready(): Promise<boolean> {
    const services = [filterService, toolService, providerService];
    const answers = await Promise.all(services.map((one) => this.bus.isServed(one, DEFAULT_POOL)));
    return answers.every(Boolean);
  }
}
