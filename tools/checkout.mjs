// Runs before anything is installed, so it imports only Node's own modules.
import { spawnSync } from 'node:child_process';
import {
  existsSync,
  readdirSync,
  readFileSync,
  statSync,
  utimesSync,
  writeFileSync,
} from 'node:fs';
import { fileURLToPath } from 'node:url';

export const root = fileURLToPath(new URL('..', import.meta.url));
export const isCheckout = existsSync(`${root}tools/build.mjs`);
const BUILD_STAMP = 'dist/cli/built';

/** Installs the packages and generates the database client, where they are missing or stale. */
export function prepareCheckout() {
  if (!packagesAreInstalled()) run('npm', ['ci', '--include=dev', '--no-audit', '--no-fund']);
  if (modifiedAt('libs/db/src/generated/client.ts') < modifiedAt('prisma/schema.prisma')) {
    run(process.execPath, ['libs/db/generate.mjs']);
  }
}

/** Builds the command line and the console, unless nothing that goes into them has changed since the last build. */
export function buildIfStale() {
  const sources = ['apps', 'libs', 'tools'].flatMap((folder) =>
    readdirSync(root + folder, { recursive: true, encoding: 'utf8' }).map(
      (file) => `${folder}/${file}`,
    ),
  );
  const builtAt = modifiedAt(BUILD_STAMP);
  if ([...sources, 'package-lock.json'].every((file) => modifiedAt(file) < builtAt)) return;
  const startedAt = new Date();
  // In a process of its own, so that the server does not keep the bundler in memory.
  run(process.execPath, ['tools/build.mjs']);
  run(process.execPath, ['tools/build-console.mjs']);
  writeFileSync(root + BUILD_STAMP, '');
  utimesSync(root + BUILD_STAMP, startedAt, startedAt);
}

/** Reports on standard error, since standard output belongs to the command being launched. */
export function run(command, args) {
  const { status, error } = spawnSync(command, args, { cwd: root, stdio: ['ignore', 2, 2] });
  if (error) throw error;
  if (status !== 0) process.exit(status ?? 1);
}

function packagesAreInstalled() {
  // npm writes this record last, so an interrupted install leaves none.
  const record = 'node_modules/.package-lock.json';
  if (!existsSync(root + record)) return false;
  const installed = packagesIn(record);
  return Object.entries(packagesIn('package-lock.json')).every(
    ([path, { version, optional }]) =>
      path === '' || optional || installed[path]?.version === version,
  );
}

function packagesIn(lockfile) {
  return JSON.parse(readFileSync(root + lockfile, 'utf8')).packages;
}

function modifiedAt(file) {
  return statSync(root + file, { throwIfNoEntry: false })?.mtimeMs ?? 0;
}
