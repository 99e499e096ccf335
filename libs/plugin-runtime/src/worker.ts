import 'reflect-metadata';
import type { Provider, Type } from '@nestjs/common';
import { NestFactory } from '@nestjs/core';
import { type Bus, BusServer } from '@penstock/bus';
import { nestLogger } from '@penstock/logging';
import { SETTINGS, type Settings } from '@penstock/settings';

import { Environments } from './environments.ts';
import { PlatformDoor } from './platform/platform-door.ts';
import { type Facilities, PluginRuntime } from './plugin-runtime.ts';

export interface WorkerParts {
  settings: Settings;
  bus: Bus;
  /** Only a worker that loads no plugin has none. */
  facilities?: Facilities;
}

export interface RunningWorker {
  /** Finishes the open sessions first. The bus belongs to whoever passed it in. */
  close(): Promise<void>;
}

/** Serves a module's controllers on the bus. They can inject the providers below. */
export async function startWorker(
  module: Type,
  { settings, bus, facilities }: WorkerParts,
): Promise<RunningWorker> {
  const strategy = new BusServer(bus, settings.PENSTOCK_POOL, settings.PENSTOCK_WORKER_SESSIONS);
  const runtime =
    facilities && new PluginRuntime(settings, bus, facilities, await PlatformDoor.open(bus));
  const providers: Provider[] = [{ provide: SETTINGS, useValue: settings }];
  if (facilities) {
    providers.push(
      { provide: PluginRuntime, useValue: runtime },
      { provide: Environments, useValue: facilities.environments },
    );
  }
  runtime?.onCrowding((crowded) => strategy.setCrowded(crowded));
  const app = await NestFactory.createMicroservice(
    { module, providers },
    { strategy, logger: nestLogger, abortOnError: false },
  );
  await app.listen();

  return {
    async close() {
      await strategy.drain(settings.PENSTOCK_SHUTDOWN_GRACE_SECONDS * 1000);
      await app.close();
      await runtime?.close();
    },
  };
}
