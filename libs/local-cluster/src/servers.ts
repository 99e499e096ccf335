import { createHmac, randomBytes, randomInt } from 'node:crypto';
import { mkdir, writeFile } from 'node:fs/promises';
import path from 'node:path';

import { type Identity, natsConfiguration, natsUser } from '@penstock/bus';
import getPort from 'get-port';

import { Daemon } from './daemon.ts';
import { postgresServer } from './postgres.ts';
import { findProgram } from './programs.ts';

export interface LocalServers {
  daemons: Daemon[];
  /** The settings with which one service reaches them. Each has a NATS user of its own. */
  urlsFor: (service: Identity) => { DATABASE_URL: string; NATS_URL: string; REDIS_URL: string };
}

/**
 * Sets up PostgreSQL, NATS and Redis on free loopback ports, ready to be started. Their passwords
 * are generated, and go in files because any user of the machine can read a command line.
 */
export async function localServers(
  folder: string,
  services: Identity[],
  { durable = true, natsNodes = 1 } = {},
): Promise<LocalServers> {
  await mkdir(folder, { recursive: true, mode: 0o700 });
  const nats = await natsServers(folder, natsNodes, services);
  const redis = await redisServer(folder, await freePort());
  const postgres = postgresServer(path.join(folder, 'postgres'), await freePort(), durable);
  return {
    daemons: [postgres.daemon, ...nats.daemons, redis.daemon],
    urlsFor: (service) => ({
      DATABASE_URL: postgres.url,
      NATS_URL: nats.urlFor(service),
      REDIS_URL: redis.url,
    }),
  };
}

/** Below the range that the kernel hands out, or a connection could take it before its server does. */
export function freePort(): Promise<number> {
  const port = Array.from({ length: 20 }, () => randomInt(12_000, 32_000));
  return getPort({ host: '127.0.0.1', port });
}

async function natsServers(
  folder: string,
  count: number,
  services: Identity[],
): Promise<{ daemons: Daemon[]; urlFor: (service: Identity) => string }> {
  const secret = randomBytes(24);
  const passwordOf = (user: string): string =>
    createHmac('sha256', secret).update(user).digest('hex');
  const addresses = (): Promise<string[]> =>
    Promise.all(Array.from({ length: count }, async () => `127.0.0.1:${await freePort()}`));
  const [forClients, forRoutes] = [await addresses(), await addresses()];
  const routes = forRoutes.map((address) => `nats://route:${passwordOf('route')}@${address}`);

  const daemons = forClients.map(async (address, index) => {
    const name = index === 0 ? 'nats' : `nats-${index + 1}`;
    const cluster = `cluster {
      name: penstock, listen: "${forRoutes[index]}", routes: ${JSON.stringify(routes)}
      authorization { user: route, password: "${passwordOf('route')}" }
    }`;
    const config = await writeConfig(folder, `${name}.conf`, [
      `listen: "${address}"`,
      natsConfiguration(services, (user) => `"${passwordOf(user)}"`),
      count > 1 ? cluster : '',
    ]);
    const command = findProgram('nats-server');
    // Packets are few and large, so handing them between threads costs more than routing them.
    const options = { env: { GOMAXPROCS: '1' } };
    return new Daemon({ name, command, args: ['-c', config], ready: /Server is ready/, options });
  });
  return {
    daemons: await Promise.all(daemons),
    urlFor: (service) => {
      const user = natsUser(service);
      return forClients.map((address) => `nats://${user}:${passwordOf(user)}@${address}`).join();
    },
  };
}

async function redisServer(folder: string, port: number): Promise<{ daemon: Daemon; url: string }> {
  const password = randomBytes(24).toString('hex');
  const config = await writeConfig(folder, 'redis.conf', [
    'bind 127.0.0.1',
    `port ${port}`,
    `requirepass ${password}`,
  ]);
  const daemon = new Daemon({
    name: 'redis',
    command: findProgram('redis-server'),
    args: [config],
    ready: /ready to accept connections/i,
    options: { cwd: folder },
  });
  return { daemon, url: `redis://:${password}@127.0.0.1:${port}` };
}

async function writeConfig(folder: string, name: string, lines: string[]): Promise<string> {
  const file = path.join(folder, name);
  await writeFile(file, `${lines.join('\n')}\n`, { mode: 0o600 });
  return file;
}
