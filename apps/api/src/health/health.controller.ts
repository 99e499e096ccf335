import { Controller, Get, ServiceUnavailableException } from '@nestjs/common';
import { Database } from '@penstock/db';

import { Permit } from '../identity/permit.ts';
import { ShippedFunctions } from '../plugins/index.ts';
import { TurnRegistry } from '../turns/turn-registry.ts';
import { WorkerProbe } from '../workers/worker-probe.ts';

@Controller()
export class HealthController {
  constructor(
    private readonly database: Database,
    private readonly workers: WorkerProbe,
    private readonly shipped: ShippedFunctions,
    private readonly turns: TurnRegistry,
  ) {}

  /** Depends on nothing else, so that an outage elsewhere gets no replica restarted. */
  @Get('health')
  @Permit('anyone')
  health(): { status: true } {
    return { status: true };
  }

  @Get('ready')
  @Permit('anyone')
  async ready(): Promise<{ status: true }> {
    if (this.turns.draining) throw new ServiceUnavailableException('Shutting down.');
    const [workersAnswer] = await Promise.all([
      this.workers.ready(),
      this.database.query({ name: 'ping', text: 'SELECT 1' }, []).catch(() => {
        throw new ServiceUnavailableException('The database does not answer.');
      }),
    ]);
    if (!workersAnswer) throw new ServiceUnavailableException('Not every kind of worker answers.');
    if (this.shipped.isPending) throw new ServiceUnavailableException('Still starting.');
    return { status: true };
  }
}
