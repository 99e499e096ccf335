import { readFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import path from 'node:path';

const root = path.dirname(createRequire(import.meta.url).resolve('penstock/package.json'));

/** Locates a file that ships with Penstock, from source and from the built output alike. */
export function shippedPath(...segments: string[]): string {
  return path.join(root, ...segments);
}

let version: string | undefined;

export function productVersion(): string {
  const manifest = (): string => readFileSync(shippedPath('package.json'), 'utf8');
  return (version ??= (JSON.parse(manifest()) as { version: string }).version);
}
