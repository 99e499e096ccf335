import 'reflect-metadata';
import { NestFactory } from '@nestjs/core';
import { FastifyAdapter, type NestFastifyApplication } from '@nestjs/platform-fastify';
import { AuditLog } from '@penstock/audit';
import type { Bus } from '@penstock/bus';
import type { Database } from '@penstock/db';
import type { JobQueue } from '@penstock/job-queue';
import type { Vault } from '@penstock/secrets';
import type { Settings } from '@penstock/settings';

import { ApiModule, type Infrastructure } from './api.module.ts';
import { describeRoutes } from './http/openapi.ts';
import { createServer, listen } from './http/server.ts';
import { FirstAdministrator } from './identity/first-administrator.ts';
import type { Counters } from './limits/counters.ts';

export { Counters } from './limits/counters.ts';
export { RedisCounters } from './limits/redis-counters.ts';

export interface ApiParts {
  settings: Settings;
  database: Database;
  vault: Vault;
  bus: Bus;
  queue: JobQueue;
  counters: Counters;
  replicaId: string;
}

export interface RunningApi {
  url: string;
  /** Leaves the database, bus and queue open: they belong to whoever passed them in. */
  close(): Promise<void>;
}

export async function startApi({ replicaId, ...parts }: ApiParts): Promise<RunningApi> {
  const audit = await AuditLog.start(parts.database, replicaId);
  const app = await createServer(ApiModule.using({ ...parts, audit }), parts.settings);
  const close = async (): Promise<void> => {
    await app.close();
    await audit.stop();
  };

  try {
    const url = await listen(app, parts.settings);
    await app.get(FirstAdministrator).offerSetup(url);
    return { url, close };
  } catch (error) {
    await close();
    throw error;
  }
}

/** What /openapi.json says. A preview constructs nothing, so it needs no infrastructure. */
export async function describeApi(): Promise<object> {
  const root = ApiModule.using({} as Infrastructure);
  const options = { preview: true, logger: false } as const;
  return describeRoutes(
    await NestFactory.create<NestFastifyApplication>(root, new FastifyAdapter(), options),
  );
}
