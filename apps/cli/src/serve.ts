import { randomBytes } from 'node:crypto';

import { Bus, connectNats, MemoryWire, type Wire } from '@penstock/bus';
import type { Database } from '@penstock/db';
import { workerNames, type ServiceName, type WorkerName } from '@penstock/local-cluster';
import { log } from '@penstock/logging';
import { preparePythonHost, type HostCommand } from '@penstock/python-host';
import { StartupError, type Settings } from '@penstock/settings';

import type { Lifetime } from './lifetime.ts';

// Services are imported on demand, so that a worker never loads the API or its database client.
const workerStarters = {
  'filter-worker': async () => (await import('@penstock/filter-worker')).startFilterWorker,
  'tool-runner': async () => (await import('@penstock/tool-runner')).startToolRunner,
  'pipe-worker': async () => (await import('@penstock/pipe-worker')).startPipeWorker,
};

/** Supervisors wait for these lines, so they are written at every log level. */
const announcements = log.child({}, { level: 'info' });

interface Host {
  settings: Settings;
  lifetime: Lifetime;
  wire: Wire;
}

/** Runs one service of a cluster or, when none is named, all of them in this process. */
export async function serve(
  service: ServiceName | undefined,
  settings: Settings,
  lifetime: Lifetime,
): Promise<void> {
  if (service) requireServers(service, settings);
  const wire = settings.NATS_URL ? await connectNats(settings.NATS_URL) : new MemoryWire();
  const host = { settings, lifetime, wire: lifetime.own(wire) };

  if (service === 'api') {
    await serveApi(host, lifetime.own(await openDatabase(settings)));
  } else if (service) {
    await serveWorker(host, service, await preparePythonHost(settings));
  } else {
    const [python, database] = await Promise.all([
      preparePythonHost(settings),
      openDatabase(settings).then((opened) => lifetime.own(opened)),
    ]);
    await Promise.all(workerNames.map((worker) => serveWorker(host, worker, python)));
    await serveApi(host, database);
  }
}

function requireServers(service: ServiceName, settings: Settings): void {
  const needed: (keyof Settings)[] =
    service === 'api' ? ['DATABASE_URL', 'NATS_URL'] : ['NATS_URL'];
  const missing = needed.filter((name) => !settings[name]);
  if (missing.length > 0) {
    throw new StartupError(`Set ${missing.join(' and ')} to run ${service} on its own.`);
  }
}

async function openDatabase({ DATABASE_URL, PENSTOCK_DATA_DIR }: Settings): Promise<Database> {
  const { openEmbedded, openPostgres } = await import('@penstock/db');
  return DATABASE_URL ? openPostgres(DATABASE_URL) : openEmbedded(PENSTOCK_DATA_DIR);
}

async function serveWorker(host: Host, service: WorkerName, python: HostCommand): Promise<void> {
  const { settings, lifetime, wire } = host;
  const start = await workerStarters[service]();
  lifetime.own(await start({ settings, python, bus: lifetime.own(new Bus(wire)) }));
  announcements.info({ service, pool: settings.PENSTOCK_POOL }, 'ready');
}

async function serveApi({ settings, lifetime, wire }: Host, database: Database): Promise<void> {
  const { startApi } = await import('@penstock/api');
  const { loadVault } = await import('@penstock/secrets');
  const vault = await loadVault(settings);
  // The embedded database admits one process, so its next start is the same replica again.
  const replicaId = settings.DATABASE_URL ? randomBytes(8).toString('hex') : 'embedded';
  const bus = lifetime.own(new Bus(wire));
  const { url } = lifetime.own(await startApi({ settings, database, vault, bus, replicaId }));
  announcements.info({ service: 'api', url }, `Listening on ${url}`);
}
