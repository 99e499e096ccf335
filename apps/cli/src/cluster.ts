import path from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';

import type { Identity } from '@penstock/bus';
import {
  localServers,
  serviceDaemon,
  type ServiceName,
  serviceNames,
  workerNames,
  type Daemon,
} from '@penstock/local-cluster';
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
  const identityOf = (role: ServiceName): Identity => ({ role, pool: settings.PENSTOCK_POOL });
  const pooled = [...settings.PENSTOCK_POOLS.keys()].flatMap((pool) =>
    workerNames.map((role) => ({ role, pool })),
  );
  const { daemons: servers, urlsFor } = await localServers(
    path.join(settings.PENSTOCK_DATA_DIR, 'cluster'),
    [...serviceNames.map(identityOf), ...pooled],
  );
  const daemonOf = (identity: Identity): Daemon =>
    serviceDaemon(identity.role, {
      entry,
      env: {
        ...process.env,
        ...urlsFor(identity),
        PENSTOCK_POOL: identity.pool,
        ...(identity.role !== 'jobs' && { PENSTOCK_METRICS_PORT: '' }),
      },
    });
  const workers = [...workerNames, 'jobs' as const].map(identityOf).map(daemonOf);
  const pools = pooled.map(daemonOf);
  const api = daemonOf(identityOf('api'));

  for (const server of servers)
    server.on('line', (line) => log.debug({ server: server.name }, line));
  for (const service of [...workers, api, ...pools])
    service.on('line', (line) => console.log(line));

  const stopping = new AbortController();
  const stages = [servers, workers, [api]];
  for (const stage of stages) {
    lifetime.own({ close: () => Promise.all(stage.map((daemon) => daemon.stop())) });
    await Promise.all(stage.map((daemon) => daemon.start()));
  }
  // They may take minutes to load their models, and the cluster can be stopped meanwhile.
  lifetime.own({ close: () => Promise.all(pools.map((daemon) => daemon.stop())) });
  for (const daemon of pools) daemon.start().catch(() => {});
  for (const daemon of [...stages.flat(), ...pools]) void keepRunning(daemon, stopping.signal);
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
