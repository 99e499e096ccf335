import { cp, mkdtemp, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import path from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';

import type { Identity } from '@penstock/bus';
import {
  type Daemon,
  freePort,
  type Launch,
  type LocalServers,
  localServers,
  serviceDaemon,
  type ServiceName,
  workerNames,
} from '@penstock/local-cluster';

export type Topology = 'embedded' | 'cluster';
type Kind = ServiceName | 'postgres' | 'nats' | 'redis';
/** The second of a kind is `api-2`, say. */
export type Part = Kind | `${Kind}-${number}`;

export interface DeploymentOptions {
  topology: Topology;
  /** The built command line. */
  entry: string;
  replicas?: 1 | 2;
  /** Workers for a cluster to run, beyond its one of each kind. */
  extraWorkers?: (ServiceName | Identity)[];
  /** An empty string unsets a setting. */
  settings?: Record<string, string>;
  /** A data folder for the embedded topology to start from. */
  template?: string;
  natsNodes?: number;
  /** Gives each service a port for its metrics. */
  monitored?: boolean;
  /** As in production: PostgreSQL waits for the disk, and Node optimises all code. */
  durable?: boolean;
}

/** Optimising WebAssembly takes a quarter of a start, and pays only in a long run. */
const SHORT_LIVED = ['--liftoff-only'];
const READY_DEADLINE_MS = 60_000;
/** The developer's own settings must not point a test at their real database or model. */
const OWN_SETTINGS =
  /^(PENSTOCK_(?!CACHE_DIR|PYTHON)|OPENAI_|OTEL_|(DATABASE|NATS|REDIS)_URL|HOST$)/;

/** The processes of one Penstock, with a data folder and ports of their own. */
export class Deployment {
  /** One for each replica. They stay the same across restarts. */
  readonly urls: string[] = [];
  readonly monitors: string[] = [];
  /** Every line that any part has written. */
  readonly output: string[] = [];
  readonly servers = new Map<string, Daemon>();
  readonly services = new Map<string, Daemon>();
  databaseUrl?: string;
  urlsFor?: LocalServers['urlsFor'];
  private readonly launches = new Map<string, Launch & { name: ServiceName | 'all' }>();

  private constructor(
    readonly topology: Topology,
    readonly dataDir: string,
  ) {}

  static async start(options: DeploymentOptions): Promise<Deployment> {
    const dataDir = await mkdtemp(path.join(tmpdir(), 'penstock-'));
    const deployment = new Deployment(options.topology, dataDir);
    try {
      await deployment.layOut(options);
      await deployment.revive();
      return deployment;
    } catch (error) {
      await deployment.close();
      throw error;
    }
  }

  /** The processes behind a part, or every service. */
  daemons(part?: Part): Daemon[] {
    if (!part || this.topology === 'embedded') return [...this.services.values()];
    const daemon = this.services.get(part) ?? this.servers.get(part);
    if (!daemon) throw new Error(`This deployment has no ${part}.`);
    return [daemon];
  }

  /** Thaws or starts whatever is not running, and waits until every replica can serve turns. */
  async revive(): Promise<void> {
    await startAll([...this.servers.values()]);
    await startAll([...this.services.values()]);
    await Promise.all(this.urls.map(untilReady));
  }

  /** Restarts every service with these settings changed. */
  async reconfigure(settings: Record<string, string>): Promise<void> {
    await Promise.all(this.daemons().map((daemon) => daemon.stop()));
    for (const { env } of this.launches.values()) Object.assign(env, settings);
    this.makeServices();
    await this.revive();
  }

  async close(): Promise<void> {
    for (const stage of [this.services, this.servers]) {
      await Promise.all([...stage.values()].map((daemon) => daemon.stop()));
    }
    await rm(this.dataDir, { recursive: true, force: true });
  }

  private async layOut(options: DeploymentOptions): Promise<void> {
    const { entry, replicas = 1, extraWorkers = [], settings, template, durable = false } = options;
    const inherited = Object.entries(process.env).filter(([name]) => !OWN_SETTINGS.test(name));
    const env = { ...Object.fromEntries(inherited), PENSTOCK_DATA_DIR: this.dataDir };
    const addService = (key: string, name: ServiceName | 'all', extra: object): void => {
      const launch = {
        name,
        entry,
        nodeFlags: durable ? [] : SHORT_LIVED,
        env: { ...env, ...extra, ...settings },
      };
      this.launches.set(key, launch);
    };
    const addReplica = async (key: string, name: 'api' | 'all', extra = {}): Promise<string> => {
      const port = await freePort();
      addService(key, name, { ...extra, PORT: String(port) });
      return `http://127.0.0.1:${port}`;
    };

    if (this.topology === 'embedded') {
      if (template) await cp(template, this.dataDir, { recursive: true });
      const url = await addReplica('penstock', 'all');
      this.urls.push(url, url);
    } else {
      const usual = (['api', 'jobs', ...workerNames] as const).map(identityOf);
      const extras = extraWorkers.map(identityOf);
      const folder = path.join(this.dataDir, 'cluster');
      const { urlsFor, daemons } = await localServers(folder, [...usual, ...extras], {
        durable,
        natsNodes: options.natsNodes,
      });
      this.urlsFor = urlsFor;
      for (const server of daemons) this.servers.set(server.name, this.recorded(server));
      const [api, ...others] = usual.map((identity) => ({ ...identity, urls: urlsFor(identity) }));
      this.databaseUrl = api!.urls.DATABASE_URL;
      for (const { role, urls } of others) addService(role, role, urls);
      for (const worker of extras) {
        const others = [...this.launches.values()].filter(({ name }) => name === worker.role);
        const key = others.length > 0 ? `${worker.role}-${others.length + 1}` : worker.role;
        addService(key, worker.role, {
          ...urlsFor(worker),
          PENSTOCK_POOL: worker.pool,
        });
      }
      this.urls.push(await addReplica('api', 'api', api!.urls));
      if (replicas === 2) this.urls.push(await addReplica('api-2', 'api', api!.urls));
    }
    for (const launch of options.monitored ? this.launches.values() : []) {
      launch.env.PENSTOCK_METRICS_PORT = String(await freePort());
      this.monitors.push(`http://127.0.0.1:${launch.env.PENSTOCK_METRICS_PORT}`);
    }
    this.makeServices();
    this.urls.length = replicas;
  }

  private makeServices(): void {
    for (const [key, launch] of this.launches) {
      this.services.set(key, this.recorded(serviceDaemon(launch.name, launch)));
    }
  }

  private recorded(daemon: Daemon): Daemon {
    return daemon.on('line', (line) => this.output.push(line));
  }
}

function identityOf(service: ServiceName | Identity): Identity {
  return typeof service === 'string' ? { role: service, pool: 'default' } : service;
}

/** Lets every start settle before it fails, so that none is still under way during clean-up. */
export async function startAll(daemons: Daemon[]): Promise<void> {
  for (const daemon of daemons) daemon.resume();
  const starts = daemons.filter((daemon) => !daemon.running).map((daemon) => daemon.start());
  await Promise.allSettled(starts);
  await Promise.all(starts);
}

async function untilReady(url: string): Promise<void> {
  const deadline = Date.now() + READY_DEADLINE_MS;
  for (;;) {
    const problem = await fetch(`${url}/ready`).then(async (response) => {
      const text = await response.text();
      return response.ok ? undefined : text;
    }, String);
    if (problem === undefined) return;
    if (Date.now() > deadline) throw new Error(`${url} did not become ready: ${problem}`);
    await sleep(100);
  }
}
