import { Module } from '@nestjs/common';
import { type RunningWorker, startWorker, type WorkerParts } from '@penstock/plugin-runtime';
import { pipeService } from '@penstock/protocol';

import { PipelinesClient } from './pipelines/pipelines-client.ts';
import { PipesController } from './pipes/pipes.controller.ts';
import { ProvidersController } from './providers.controller.ts';
import { Transport } from './providers/transport.ts';

const providers = [Transport, PipelinesClient];

@Module({ controllers: [PipesController, ProvidersController], providers })
class PipeWorkerModule {}

@Module({ controllers: [ProvidersController], providers })
class ProviderWorkerModule {}

export function startPipeWorker(parts: WorkerParts): Promise<RunningWorker> {
  return startWorker(PipeWorkerModule, parts, pipeService);
}

/** Calls providers and loads no plugin, so that their keys never share a machine with one. */
export function startProviderWorker(parts: WorkerParts): Promise<RunningWorker> {
  return startWorker(ProviderWorkerModule, parts);
}
