import { Module } from '@nestjs/common';
import { type RunningWorker, startWorker, type WorkerParts } from '@penstock/plugin-runtime';
import { filterService } from '@penstock/protocol';

import { FiltersController } from './filters.controller.ts';

@Module({ controllers: [FiltersController] })
class FilterWorkerModule {}

export function startFilterWorker(parts: WorkerParts): Promise<RunningWorker> {
  return startWorker(FilterWorkerModule, parts, filterService);
}
