import { existsSync, readdirSync } from 'node:fs';
import path from 'node:path';

import { StartupError } from '@penstock/settings';

const DEBIAN_POSTGRES = '/usr/lib/postgresql';
const PACKAGES: Record<string, string> = { initdb: 'postgresql', postgres: 'postgresql' };

/** Looks on the PATH, then where Debian puts servers that it keeps off the PATH. */
export function findProgram(name: string): string {
  const folders = [
    ...(process.env.PATH ?? '').split(path.delimiter),
    '/usr/sbin',
    ...postgresFolders(),
  ];
  const program = folders
    .map((folder) => path.resolve(folder, name))
    .find((file) => existsSync(file));
  if (program) return program;
  throw new StartupError(
    `${name} is not on the PATH. On Debian: apt-get install ${PACKAGES[name] ?? name}`,
  );
}

function postgresFolders(): string[] {
  const versions = existsSync(DEBIAN_POSTGRES) ? readdirSync(DEBIAN_POSTGRES) : [];
  return versions
    .toSorted((a, b) => Number(b) - Number(a))
    .map((version) => path.join(DEBIAN_POSTGRES, version, 'bin'));
}
