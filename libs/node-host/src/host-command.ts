import { existsSync } from 'node:fs';
import path from 'node:path';

import type { HostCommand } from '@penstock/installer';
import { shippedPath } from '@penstock/settings';

/** Node does not start if its installation has these and it cannot read them. */
export const NODE_LIBRARIES = ['lib', 'ssl/openssl.cnf']
  .map((part) => path.join(process.execPath, '../..', part))
  .filter(existsSync);

/** Runs a plugin on the worker's own Node. `packages` is the folder of its `node_modules`. */
export function nodeHost(memoryMb: number, ...packages: string[]): HostCommand {
  const host = shippedPath('dist', 'node-host');
  // Left to itself, V8 sizes its heap for the machine, and collects garbage too late.
  const heap = [`--max-old-space-size=${memoryMb}`, '--max-semi-space-size=4'];
  return {
    command: process.execPath,
    args: [...heap, '--v8-pool-size=1', path.join(host, 'host.mjs'), ...packages],
    readable: [host, ...packages, ...NODE_LIBRARIES],
  };
}
