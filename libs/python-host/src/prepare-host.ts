import path from 'node:path';

import type { HostCommand } from '@penstock/installer';
import { shippedPath } from '@penstock/settings';

import { prepareEnvironment, type PythonSettings } from './environment.ts';

/** Builds the base environment unless it is already in the cache. */
export async function preparePythonHost(settings: PythonSettings): Promise<HostCommand> {
  return hostIn((await prepareEnvironment(settings, 'base')).folder);
}

/** An environment, and any that it lies on top of. */
export function hostIn(environment: string, ...beneath: string[]): HostCommand {
  const host = shippedPath('libs', 'python-host', 'python');
  return {
    command: path.join(environment, 'bin', 'python'),
    args: ['-I', '-u', '-X', 'utf8', host],
    readable: [host, environment, ...beneath],
  };
}
