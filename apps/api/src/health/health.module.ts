import { Module } from '@nestjs/common';

import { TurnsModule } from '../chat/turns.module.ts';
import { PluginsModule } from '../plugins/index.ts';
import { WorkerProbe } from '../workers/worker-probe.ts';
import { WorkersController } from '../workers/workers.controller.ts';
import { HealthController } from './health.controller.ts';

@Module({
  imports: [PluginsModule, TurnsModule],
  controllers: [HealthController, WorkersController],
  providers: [WorkerProbe],
})
export class HealthModule {}
