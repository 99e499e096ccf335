import 'reflect-metadata';
import type { Type } from '@nestjs/common';
import { NestFactory } from '@nestjs/core';
import { type Bus, BusServer } from '@penstock/bus';
import { nestLogger } from '@penstock/logging';
import type { HostCommand } from '@penstock/python-host';
import { SETTINGS, type Settings } from '@penstock/settings';

import { PluginRuntime } from './plugin-runtime.ts';

export interface WorkerParts {
  settings: Settings;
  bus: Bus;
  python: HostCommand;
}

export interface RunningWorker {
  /** Finishes the open sessions first. The bus belongs to whoever passed it in. */
  close(): Promise<void>;
}

/** Serves a module's controllers on the bus. They can inject `SETTINGS` and `PluginRuntime`. */
export async function startWorker(
  module: Type,
  { settings, bus, python }: WorkerParts,
): Promise<RunningWorker> {
  const runtime = new PluginRuntime(settings, python);
  const providers = [
    { provide: SETTINGS, useValue: settings },
    { provide: PluginRuntime, useValue: runtime },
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
