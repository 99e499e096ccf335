import { shippedPath } from '@penstock/settings';
import { execaNode } from 'execa';

/** Unit tests run from source, but a TypeScript plugin's host is always a bundle. */
export default async function buildNodeHost(): Promise<void> {
  await execaNode(shippedPath('libs', 'node-host', 'build.mjs'));
}
