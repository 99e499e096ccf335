import { existsSync, readFileSync } from 'node:fs';

import { shippedPath } from '@penstock/settings';

import type { Import } from './python-module.ts';

/** What plugins import from their host, each with the folder that stands in for it. */
export const PLATFORM_PACKAGES = new Map([
  ['open_webui', ['']],
  ['schemas', ['pipelines_server']],
  ['blueprints', ['pipelines_server']],
  ['utils', ['pipelines_server', 'open_webui']],
]);

/** Reads the stand-ins' own files, so that there is no list to keep up to date. */
export function isProvided({ module, name }: Omit<Import, 'node'>): boolean {
  const parts = module.split('.');
  return (PLATFORM_PACKAGES.get(parts[0]!) ?? []).some((folder) => {
    const stem = shippedPath('libs', 'python-host', 'python', folder, ...parts);
    const file = [`${stem}.py`, `${stem}/__init__.py`].find(existsSync);
    if (!file) return false;
    if (!name || name === '*' || isProvided({ module: `${module}.${name}` })) return true;
    return readFileSync(file, 'utf8').split(/\W+/).includes(name);
  });
}
