import { existsSync, realpathSync } from 'node:fs';
import path from 'node:path';

import type { Installer } from '@penstock/installer';
import { readRegistrySettings } from '@penstock/package-index';
import { Fault } from '@penstock/protocol';
import { execaSync } from 'execa';

import { NODE_LIBRARIES } from './host-command.ts';

const OPTIONS = [
  '--ignore-scripts',
  '--omit-lockfile-registry-resolved',
  '--no-bin-links',
  '--no-audit',
  '--no-fund',
  '--no-update-notifier',
  // The gateway has a time-out of its own, and says why a request failed.
  '--fetch-retries=0',
];

/** How npm is started on a plugin's behalf: with none of the operator's settings, and no scripts. */
export function npmInstaller(): Installer {
  return {
    index: () => readRegistrySettings(process.env, defaultRegistry),
    command(args, folder, gateway) {
      const npm = findNpm();
      const places = ['cache', 'userconfig', 'globalconfig'].map(
        (name) => `--${name}=${path.join(folder, name)}`,
      );
      return {
        command: process.execPath,
        args: [npm, ...args, ...OPTIONS, ...places, ...gateway.npmOptions],
        env: {},
        readable: [path.join(npm, '../..'), ...NODE_LIBRARIES],
      };
    },
  };
}

function findNpm(): string {
  const link = path.join(process.execPath, '../npm');
  if (existsSync(link)) return realpathSync(link);
  throw new Fault('build_failed', "Packages cannot be installed: the worker's Node has no npm.");
}

function defaultRegistry(): string {
  return execaSync(process.execPath, [findNpm(), 'config', 'get', 'registry']).stdout;
}
