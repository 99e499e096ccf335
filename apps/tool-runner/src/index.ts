import { Module } from '@nestjs/common';
import { type RunningWorker, startWorker, type WorkerParts } from '@penstock/plugin-runtime';

import { ToolsController } from './tools.controller.ts';

@Module({ controllers: [ToolsController] })
class ToolRunnerModule {}

export function startToolRunner(parts: WorkerParts): Promise<RunningWorker> {
  return startWorker(ToolRunnerModule, parts);
}
