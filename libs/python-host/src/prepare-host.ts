import path from 'node:path';

import { shippedPath } from '@penstock/settings';

import { prepareEnvironment, type PythonSettings } from './environment.ts';

/** Starts one plugin's process. It needs no environment variables, and a socket as descriptor 3. */
export interface HostCommand {
  command: string;
  args: string[];
}

/** Builds the base environment unless it is already in the cache. */
export async function preparePythonHost(settings: PythonSettings): Promise<HostCommand> {
  return hostIn((await prepareEnvironment(settings, 'base')).folder);
}

export function hostIn(environment: string): HostCommand {
  return {
    command: path.join(environment, 'bin', 'python'),
    args: ['-I', '-u', '-X', 'utf8', shippedPath('libs', 'python-host', 'python')],
  };
}
