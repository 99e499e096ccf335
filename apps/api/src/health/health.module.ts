import { Module } from '@nestjs/common';

import { WorkerProbe } from '../workers/worker-probe.ts';
import { HealthController } from './health.controller.ts';

@Module({ controllers: [HealthController], providers: [WorkerProbe] })
export class HealthModule {}
