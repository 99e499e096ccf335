import { readFileSync } from 'node:fs';

import { shippedPath } from '@penstock/settings';
import { type DeploymentOptions, Penstock } from '@penstock/testing/standalone';

export const ENTRY = shippedPath('dist', 'cli', 'main.js');

/** The built product, with a database that waits for the disk. */
export async function openPenstock(options: Omit<DeploymentOptions, 'entry'>): Promise<Penstock> {
  const penstock = new Penstock({ entry: ENTRY, durable: true, ...options });
  await penstock.open();
  return penstock;
}

/** A name with no extension is a Python file's. */
export function pluginSource(name: string): string {
  const file = name.includes('.') ? name : `${name}.py`;
  return readFileSync(shippedPath('bench', 'plugins', file), 'utf8');
}
