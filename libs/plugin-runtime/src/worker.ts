import 'reflect-metadata';
import { existsSync } from 'node:fs';

import type { Provider, Type } from '@nestjs/common';
import { NestFactory } from '@nestjs/core';
import { type Bus, BusServer } from '@penstock/bus';
import { log, nestLogger } from '@penstock/logging';
import { filterService, residentService, type Service } from '@penstock/protocol';
import { gpuDevices } from '@penstock/sandbox';
import { type Pool, SETTINGS, type Settings, StartupError } from '@penstock/settings';

import { Environments } from './environments.ts';
import { Keeper } from './keeper.ts';
import { PlatformDoor } from './platform/platform-door.ts';
import { type Facilities, PluginRuntime } from './plugin-runtime.ts';

const WARM_UP_SECONDS = 60;
export const SANDBOX = Symbol('Sandbox');

export interface WorkerParts {
  settings: Settings;
  bus: Bus;
  /** Only a worker that loads no plugin has none. */
  facilities?: Facilities;
}

export interface RunningWorker {
  /** Resolves once it takes work. In a declared pool, that is after its plugins have loaded. */
  ready: Promise<unknown>;
  /** Finishes the open sessions first. The bus belongs to whoever passed it in. */
  close(): Promise<void>;
}

/** Serves a module's controllers on the bus. They can inject the providers below. */
export async function startWorker(
  module: Type,
  { settings, bus, facilities }: WorkerParts,
  /** The one through which it hosts plugins. */
  hosting?: Service,
): Promise<RunningWorker> {
  const strategy = new BusServer(bus, settings.PENSTOCK_POOL, settings.PENSTOCK_WORKER_SESSIONS);
  const pool = hosting && settings.PENSTOCK_POOLS.get(settings.PENSTOCK_POOL);
  if (pool) checkEquipment(pool);
  const runtime =
    facilities && new PluginRuntime(settings, bus, facilities, await PlatformDoor.open(bus));
  const providers: Provider[] = [{ provide: SETTINGS, useValue: settings }];
  if (facilities) {
    providers.push(
      { provide: PluginRuntime, useValue: runtime },
      { provide: SANDBOX, useValue: facilities.sandbox },
      { provide: Environments, useValue: facilities.environments },
    );
  }
  runtime?.onCrowding((crowded) => strategy.setCrowded(crowded));
  const app = await NestFactory.createMicroservice(
    { module, providers },
    { strategy, logger: nestLogger, abortOnError: false },
  );
  const keeper =
    hosting &&
    runtime &&
    new Keeper({
      bus,
      runtime,
      service: residentService(hosting),
      pool: settings.PENSTOCK_POOL,
      loadSeconds: pool?.loadSeconds ?? WARM_UP_SECONDS,
    });
  // Every turn passes the global filters, so none should wait for them to start.
  if (!pool && hosting === filterService && bus.isShared) await keeper?.warmOnce();
  const ready = pool && keeper ? keeper.keepWarm().then(() => app.listen()) : app.listen();
  if (!pool) await ready;

  return {
    ready,
    async close() {
      keeper?.stop();
      await strategy.drain(settings.PENSTOCK_SHUTDOWN_GRACE_SECONDS * 1000);
      await app.close();
      await runtime?.close();
    },
  };
}

function checkEquipment({ gpu, modelsDir }: Pool): void {
  if (modelsDir && !existsSync(modelsDir)) {
    throw new StartupError(`The pool's models_dir, ${modelsDir}, does not exist.`);
  }
  if (gpu && gpuDevices().length === 0) log.warn('This worker has no NVIDIA device for its pool');
}
