import { existsSync, readFileSync } from 'node:fs';

import { shippedPath } from '@penstock/settings';

import type { Import } from './python-module.ts';

const OF_PIPELINES = /^(schemas|blueprints|utils\.pipelines)(\.|$)/;
/** Early plugins leave out `open_webui`, or go through its former `apps` package. */
const OF_OPEN_WEBUI = /^(open_webui(\.|$)|(?=(apps|config|main|utils)(\.|$)))(apps\.web(ui)?\.?)?/;

/** Whether a plugin expects its host to supply the module. Nobody supplies a relative one. */
export function isOfHost(module: string): boolean {
  return OF_PIPELINES.test(module) || OF_OPEN_WEBUI.test(module) || module.startsWith('.');
}

/** Reads the stand-ins' own files, so that there is no list to keep up to date. */
export function isProvided({ module, name }: Import): boolean {
  if (module.startsWith('.')) return false;
  const stem = OF_PIPELINES.test(module)
    ? `pipelines_server.${module}`
    : module.replace(OF_OPEN_WEBUI, 'open_webui.');
  if (!exists(stem)) return false;
  if (!name || name === '*' || exists(`${stem}.${name}`)) return true;
  // The modules of models also offer the table classes, which are defined in one place.
  const tables = stem.startsWith('open_webui.models.') ? ['open_webui._standin.tables'] : [];
  return [stem, `${stem}.__init__`, ...tables]
    .map((one) => `${pathOf(one)}.py`)
    .some((file) => existsSync(file) && readFileSync(file, 'utf8').split(/\W+/).includes(name));
}

function exists(stem: string): boolean {
  return existsSync(pathOf(stem)) || existsSync(`${pathOf(stem)}.py`);
}

function pathOf(stem: string): string {
  return shippedPath('libs', 'python-host', 'python', ...stem.split('.'));
}
