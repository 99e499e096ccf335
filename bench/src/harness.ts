import { readFileSync } from 'node:fs';

import { shippedPath } from '@penstock/settings';
import { type DeploymentOptions, Penstock } from '@penstock/testing/standalone';

/** The built product, with a database that waits for the disk. */
export async function openPenstock(options: Omit<DeploymentOptions, 'entry'>): Promise<Penstock> {
  const entry = shippedPath('dist', 'cli', 'main.js');
  const penstock = new Penstock({ entry, durable: true, ...options });
  await penstock.open();
  return penstock;
}

export function pluginSource(name: string): string {
  return readFileSync(shippedPath('bench', 'plugins', `${name}.py`), 'utf8');
}
