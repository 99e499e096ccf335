import { Module } from '@nestjs/common';
import { type RunningWorker, startWorker, type WorkerParts } from '@penstock/plugin-runtime';

import { PipesController } from './pipes/pipes.controller.ts';
import { OpenAiProvider } from './providers/openai-provider.ts';
import { ProvidersController } from './providers/providers.controller.ts';

@Module({
  controllers: [PipesController, ProvidersController],
  providers: [OpenAiProvider],
})
class PipeWorkerModule {}

export function startPipeWorker(parts: WorkerParts): Promise<RunningWorker> {
  return startWorker(PipeWorkerModule, parts);
}
