import { randomBytes } from 'node:crypto';
import { setFlagsFromString } from 'node:v8';

import { Bus, connectNats, MemoryWire, type Wire } from '@penstock/bus';
import type { Database } from '@penstock/db';
import type { JobQueue } from '@penstock/job-queue';
import { workerNames, type ServiceName } from '@penstock/local-cluster';
import { log } from '@penstock/logging';
import type { Facilities, RunningWorker } from '@penstock/plugin-runtime';
import { jobs } from '@penstock/protocol';
import { preparePythonHost } from '@penstock/python-host';
import { prepareSandbox } from '@penstock/sandbox';
import type { Vault } from '@penstock/secrets';
import { StartupError, type Settings } from '@penstock/settings';

import { openDatabase } from './database.ts';
import type { Lifetime } from './lifetime.ts';

// Services are imported on demand, so that a worker never loads the API or its database client.
const workerStarters = {
  'filter-worker': async () => (await import('@penstock/filter-worker')).startFilterWorker,
  'tool-runner': async () => (await import('@penstock/tool-runner')).startToolRunner,
  'pipe-worker': async () => (await import('@penstock/pipe-worker')).startPipeWorker,
  'provider-worker': async () => (await import('@penstock/pipe-worker')).startProviderWorker,
};

/** Supervisors wait for these lines, so they are written at every log level. */
const announcements = log.child({}, { level: 'info' });

interface Host {
  settings: Settings;
  lifetime: Lifetime;
  wire: Wire;
  /** Whether the process runs just one service. */
  isAlone?: boolean;
}

interface Storage {
  database: Database;
  vault: Vault;
  queue: JobQueue;
}

/** Runs one service of a cluster or, when none is named, all of them in this process. */
export async function serve(
  service: ServiceName | undefined,
  settings: Settings,
  lifetime: Lifetime,
): Promise<void> {
  // Each collection is so short that waking helper threads for it costs more than they save.
  setFlagsFromString('--no-parallel-scavenge');
  if (service) requireServers(service, settings);
  await startTelemetry(service ?? 'server', settings, lifetime);
  const wire = settings.NATS_URL ? await connectNats(settings.NATS_URL) : new MemoryWire();
  const host = { settings, lifetime, wire: lifetime.own(wire), isAlone: service !== undefined };

  if (service === 'api') {
    await serveApi(host, await openStorage(host));
  } else if (service === 'jobs') {
    await serveJobs(host, await openStorage(host));
  } else if (service === 'provider-worker') {
    await serveWorker(host, service);
  } else if (service) {
    await serveWorker(host, service, await prepareFacilities(host));
  } else {
    const [facilities, storage] = await Promise.all([prepareFacilities(host), openStorage(host)]);
    await Promise.all(workerNames.map((worker) => serveWorker(host, worker, facilities)));
    await serveJobs(host, storage);
    await serveApi(host, storage);
    for (const PENSTOCK_POOL of settings.PENSTOCK_POOLS.keys()) {
      const pooled = { ...host, settings: { ...settings, PENSTOCK_POOL } };
      await Promise.all(workerNames.map((worker) => serveWorker(pooled, worker, facilities)));
    }
  }
}

/** The workers that host plugins, with nothing else. */
export async function serveWorkers(host: Host): Promise<void> {
  const facilities = await prepareFacilities(host);
  for (const worker of workerNames) await startWorker(host, worker, facilities);
}

/** First, because an instrument that is made before its provider records nothing. */
async function startTelemetry(role: string, settings: Settings, lifetime: Lifetime): Promise<void> {
  const { HOST: host, PENSTOCK_METRICS_PORT: port } = settings;
  if (port) {
    const { serveMonitoring } = await import('./monitoring.ts');
    lifetime.own(await serveMonitoring(host, port, () => lifetime.isServing));
  }
  if (settings.OTEL_TRACES_EXPORTER === 'otlp') {
    lifetime.own(await (await import('./tracing.ts')).exportTraces(settings, role));
  }
}

function requireServers(service: ServiceName, settings: Settings): void {
  const needed: (keyof Settings)[] =
    service === 'api' || service === 'jobs'
      ? ['DATABASE_URL', 'NATS_URL', 'REDIS_URL']
      : ['NATS_URL'];
  const missing = needed.filter((name) => !settings[name]);
  if (missing.length > 0) {
    throw new StartupError(
      `Set ${new Intl.ListFormat('en-GB').format(missing)} to run ${service} on its own.`,
    );
  }
}

async function openStorage({ settings, lifetime }: Host): Promise<Storage> {
  const { REDIS_URL } = settings;
  const { database, vault } = await openDatabase(settings, lifetime);
  const { DatabaseQueue } = await import('@penstock/job-queue');
  const queue = REDIS_URL
    ? new (await import('@penstock/job-queue/redis')).RedisQueue(
        jobs,
        REDIS_URL,
        vault.derive('jobs').slice(0, 12),
      )
    : new DatabaseQueue(jobs, database);
  return { database, vault, queue: lifetime.own(queue) };
}

async function prepareFacilities({ settings, lifetime }: Host): Promise<Facilities> {
  const { Environments } = await import('@penstock/plugin-runtime');
  const { command } = await preparePythonHost(settings);
  const sandbox = lifetime.own(await prepareSandbox(settings, command));
  return {
    sandbox,
    environments: lifetime.own(await Environments.prepare(settings, sandbox)),
  };
}

async function serveWorker(
  host: Host,
  service: keyof typeof workerStarters,
  facilities?: Facilities,
): Promise<void> {
  const { ready } = await startWorker(host, service, facilities);
  const announced = ready.then(() =>
    announcements.info({ service, pool: host.settings.PENSTOCK_POOL }, 'ready'),
  );
  // A worker that is still loading a model can be stopped.
  await Promise.race([announced, host.lifetime.stopRequested]);
}

async function startWorker(
  host: Host,
  service: keyof typeof workerStarters,
  facilities?: Facilities,
): Promise<RunningWorker> {
  const { settings, lifetime } = host;
  const start = await workerStarters[service]();
  return lifetime.own(await start({ settings, facilities, bus: joinBus(host, service) }));
}

async function serveJobs(host: Host, storage: Storage): Promise<void> {
  const { startJobs } = await import('@penstock/jobs');
  host.lifetime.own(
    await startJobs({ ...storage, settings: host.settings, bus: joinBus(host, 'jobs') }),
  );
  announcements.info({ service: 'jobs' }, 'ready');
}

async function serveApi(host: Host, storage: Storage): Promise<void> {
  const { settings, lifetime } = host;
  const { Counters, RedisCounters, startApi } = await import('@penstock/api');
  // The embedded database admits one process, so its next start is the same replica again.
  const replicaId = settings.DATABASE_URL ? randomBytes(8).toString('hex') : 'embedded';
  const bus = joinBus(host, 'api');
  const counters = settings.REDIS_URL
    ? lifetime.own(
        new RedisCounters(settings.REDIS_URL, storage.vault.derive('counters').slice(0, 12)),
      )
    : new Counters();
  const { url } = lifetime.own(await startApi({ settings, ...storage, bus, counters, replicaId }));
  announcements.info({ service: 'api', url }, `Listening on ${url}`);
}

function joinBus({ settings, lifetime, wire, isAlone }: Host, role: ServiceName): Bus {
  const naps = isAlone && (role === 'pipe-worker' || role === 'provider-worker');
  return lifetime.own(new Bus(wire, { role, pool: settings.PENSTOCK_POOL }, { naps }));
}
