import { spawnSync, type SpawnOptions } from 'node:child_process';
import { randomBytes } from 'node:crypto';
import { chownSync, existsSync, mkdirSync, openSync, readFileSync, writeFileSync } from 'node:fs';
import path from 'node:path';

import { StartupError } from '@penstock/settings';

import { Daemon } from './daemon.ts';
import { findProgram } from './programs.ts';

const USER = 'penstock';
const NOBODY = 65_534;

/** How to run PostgreSQL's programs, and the path by which they reach their folder. */
interface Access {
  home: string;
  options: SpawnOptions;
}

/** Creates the database in `folder` on first use. Without `durable`, nothing waits for the disk. */
export function postgresServer(
  folder: string,
  port: number,
  durable: boolean,
): { daemon: Daemon; url: string } {
  mkdirSync(folder, { recursive: true, mode: 0o700 });
  const passwordFile = path.join(folder, 'password');
  const isNew = !existsSync(path.join(folder, 'data', 'PG_VERSION'));
  if (isNew) writeFileSync(passwordFile, randomBytes(24).toString('hex'), { mode: 0o600 });
  const access = process.getuid?.() === 0 ? asNobody(folder) : { home: folder, options: {} };
  if (isNew) initialise(access, durable);

  const settings = {
    port,
    listen_addresses: '127.0.0.1',
    unix_socket_directories: '',
    timezone: 'UTC',
    fsync: durable ? 'on' : 'off',
  };
  const daemon = new Daemon({
    name: 'postgres',
    command: findProgram('postgres'),
    args: [
      '-D',
      `${access.home}/data`,
      ...Object.entries(settings).map(([name, value]) => `--${name}=${value}`),
    ],
    ready: /ready to accept connections/,
    // SIGTERM would wait for every client to leave.
    stopSignal: 'SIGINT',
    options: access.options,
  });
  const password = readFileSync(passwordFile, 'utf8');
  return { daemon, url: `postgres://${USER}:${password}@127.0.0.1:${port}/postgres` };
}

/**
 * PostgreSQL refuses to run as root. Another user may be unable to walk the path to the folder,
 * so it is handed over already open, as descriptor 3.
 */
function asNobody(folder: string): Access {
  for (const file of [folder, path.join(folder, 'password')]) chownSync(file, NOBODY, NOBODY);
  return {
    home: '/proc/self/fd/3',
    options: {
      uid: NOBODY,
      gid: NOBODY,
      cwd: '/',
      env: { PATH: process.env.PATH },
      stdio: ['ignore', 'pipe', 'pipe', openSync(folder, 'r')],
    },
  };
}

function initialise({ home, options }: Access, durable: boolean): void {
  const args = [
    `--pgdata=${home}/data`,
    `--username=${USER}`,
    `--pwfile=${home}/password`,
    '--auth=scram-sha-256',
    '--encoding=UTF8',
    '--no-locale',
    ...(durable ? [] : ['--no-sync']),
  ];
  const { status, stderr, error } = spawnSync(findProgram('initdb'), args, {
    ...options,
    encoding: 'utf8',
  });
  if (status !== 0) throw new StartupError(`initdb failed:\n${error?.message ?? stderr}`);
}
