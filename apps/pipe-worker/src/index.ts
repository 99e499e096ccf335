import { Module } from '@nestjs/common';
import { type RunningWorker, startWorker, type WorkerParts } from '@penstock/plugin-runtime';

import { PipesController } from './pipes/pipes.controller.ts';
import { OpenAiProvider } from './providers/openai-provider.ts';
import { ProvidersController } from './providers/providers.controller.ts';

@Module({ controllers: [PipesController, ProvidersController], providers: [OpenAiProvider] })
class PipeWorkerModule {}

@Module({ controllers: [ProvidersController], providers: [OpenAiProvider] })
class ProviderWorkerModule {}

export function startPipeWorker(parts: WorkerParts): Promise<RunningWorker> {
  return startWorker(PipeWorkerModule, parts);
}

/** Calls providers and loads no plugin, so that their keys never share a machine with one. */
export function startProviderWorker(parts: WorkerParts): Promise<RunningWorker> {
  return startWorker(ProviderWorkerModule, parts);
}
