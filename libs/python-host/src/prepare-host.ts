import path from 'node:path';

import { shippedPath } from '@penstock/settings';

import { prepareEnvironment, type PythonSettings } from './environment.ts';

/** Starts one plugin's process. It needs no environment variables, and a socket as descriptor 3. */
export interface HostCommand {
  command: string;
  args: string[];
  /** What the sandbox must let it read: the host's code and its packages. */
  readable: string[];
}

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
