import path from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';

import { localServers, serviceDaemon, workerNames, type Daemon } from '@penstock/local-cluster';
import { log } from '@penstock/logging';
import type { Settings } from '@penstock/settings';

import type { Lifetime } from './lifetime.ts';

const RESTART_DELAY_MS = 1000;

/** Runs the servers, then the workers and jobs, then the API, and restarts whichever of them exits. */
export async function runCluster(
  entry: string,
  settings: Settings,
  lifetime: Lifetime,
): Promise<void> {
  const { postgres, nats, redis, urls } = await localServers(
    path.join(settings.PENSTOCK_DATA_DIR, 'cluster'),
  );
  const launch = { entry, env: { ...process.env, ...urls } };
  const servers = [postgres, nats, redis];
  const workers = [...workerNames, 'jobs' as const].map((name) => serviceDaemon(name, launch));
  const api = serviceDaemon('api', launch);

  for (const server of servers)
    server.on('line', (line) => log.debug({ server: server.name }, line));
  for (const service of [...workers, api]) service.on('line', (line) => console.log(line));

  const stopping = new AbortController();
  const stages = [servers, workers, [api]];
  for (const stage of stages) {
    lifetime.own({ close: () => Promise.all(stage.map((daemon) => daemon.stop())) });
    await Promise.all(stage.map((daemon) => daemon.start()));
  }
  for (const daemon of stages.flat()) void keepRunning(daemon, stopping.signal);
  lifetime.own({ close: () => stopping.abort() });
}

async function keepRunning(daemon: Daemon, stopping: AbortSignal): Promise<void> {
  for (;;) {
    await daemon.exited;
    await sleep(RESTART_DELAY_MS);
    if (stopping.aborted) return;
    log.warn({ service: daemon.name }, 'Restarting a process that exited');
    await daemon.start().catch((error: unknown) => log.error({ err: error }, 'Could not restart'));
  }
}
