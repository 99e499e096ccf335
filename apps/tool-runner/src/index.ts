import { Module } from '@nestjs/common';
import { type RunningWorker, startWorker, type WorkerParts } from '@penstock/plugin-runtime';
import { toolService } from '@penstock/protocol';

import { BuildsController } from './builds.controller.ts';
import { DocumentsController } from './documents.controller.ts';
import { InterpreterController } from './interpreter.controller.ts';
import { ToolServersController } from './tool-servers.controller.ts';
import { ToolsController } from './tools.controller.ts';

@Module({
  controllers: [
    ToolsController,
    ToolServersController,
    BuildsController,
    DocumentsController,
    InterpreterController,
  ],
})
class ToolRunnerModule {}

export function startToolRunner(parts: WorkerParts): Promise<RunningWorker> {
  return startWorker(ToolRunnerModule, parts, toolService);
}
