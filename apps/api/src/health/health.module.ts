import { Module } from '@nestjs/common';

import { PluginsModule } from '../plugins/index.ts';
import { WorkerProbe } from '../workers/worker-probe.ts';
import { HealthController } from './health.controller.ts';

@Module({ imports: [PluginsModule], controllers: [HealthController], providers: [WorkerProbe] })
export class HealthModule {}
