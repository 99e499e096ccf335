import { Module } from '@nestjs/common';

import { PluginsModule } from '../plugins/index.ts';
import { TurnsModule } from '../turns/turns.module.ts';
import { WorkerProbe } from '../workers/worker-probe.ts';
import { WorkersController } from '../workers/workers.controller.ts';
import { HealthController } from './health.controller.ts';

@Module({
  imports: [PluginsModule, TurnsModule],
  controllers: [HealthController, WorkersController],
  providers: [WorkerProbe],
})
export class HealthModule {}
