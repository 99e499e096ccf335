import 'reflect-metadata';
import type { Type } from '@nestjs/common';
import { NestFactory } from '@nestjs/core';
import { type Bus, BusServer } from '@penstock/bus';
import { nestLogger } from '@penstock/logging';
import { PluginEnvironments } from '@penstock/python-host';
import { SETTINGS, type Settings } from '@penstock/settings';

import { PluginRuntime } from './plugin-runtime.ts';

export interface WorkerParts {
  settings: Settings;
  bus: Bus;
  environments: PluginEnvironments;
}

export interface RunningWorker {
  /** Finishes the open sessions first. The bus belongs to whoever passed it in. */
  close(): Promise<void>;
}

/** Serves a module's controllers on the bus. They can inject the providers below. */
export async function startWorker(
  module: Type,
  { settings, bus, environments }: WorkerParts,
): Promise<RunningWorker> {
  const runtime = new PluginRuntime(settings, environments);
  const providers = [
    { provide: SETTINGS, useValue: settings },
    { provide: PluginRuntime, useValue: runtime },
    { provide: PluginEnvironments, useValue: environments },
  ];
  const strategy = new BusServer(bus, settings.PENSTOCK_POOL);
  const app = await NestFactory.createMicroservice(
    { module, providers },
    { strategy, logger: nestLogger, abortOnError: false },
  );
  await app.listen();

  return {
    async close() {
      await strategy.drain(settings.PENSTOCK_SHUTDOWN_GRACE_SECONDS * 1000);
      await app.close();
      runtime.close();
    },
  };
}
