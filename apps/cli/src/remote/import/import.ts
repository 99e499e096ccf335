import path from 'node:path';

import type { Groundwork } from '@penstock/api/imports';
import { StartupError } from '@penstock/settings';

import type { Server } from '../server.ts';
import { approve } from './approval.ts';
import { Courier } from './courier.ts';
import { Installation } from './installation.ts';
import { isDatabase, isPostgres, openDatabase } from './open-webui/database.ts';
import { type Exported, pluginsAt, pluginsIn } from './open-webui/exports.ts';
import { pluginOf } from './open-webui/plugins.ts';
import { Principals } from './open-webui/sharing.ts';
import { Plugins } from './plugins.ts';
import { Report } from './report.ts';

export interface ImportOptions {
  dryRun?: boolean;
  approve?: true | string[];
  pluginsOnly?: boolean;
  without?: string[];
  uploads?: string;
  signOn?: string;
  json?: boolean;
}

/** Whatever cannot be moved is listed, and the rest goes on. */
export async function importFrom(
  server: Server,
  sources: string[],
  options: ImportOptions,
): Promise<boolean> {
  const groundwork = await server.get<Groundwork>('/api/v1/imports');
  const principals = new Principals(groundwork);
  const report = new Report(options);
  const courier = new Courier(server, report, options.dryRun ?? false);
  const plugins = new Plugins(server, courier, report, options.without);

  const [first = ''] = sources;
  if ((await Promise.all(sources.map(isDatabase))).includes(true)) {
    if (sources.length > 1) throw new StartupError('Import a database by itself.');
    const database = await openDatabase(first);
    const beside = isPostgres(first) ? undefined : path.join(path.dirname(first), 'uploads');
    const choices = { ...options, uploads: options.uploads ?? beside, issuer: groundwork.issuer };
    await new Installation(database, principals, courier, plugins, report, choices)
      .move()
      .finally(() => database.close());
  } else {
    const entries: Exported[] = [];
    for (const source of sources) {
      entries.push(...(await (/^https?:\/\//i.test(source) ? pluginsAt : pluginsIn)(source)));
    }
    await plugins.move({
      rows: (kind) => entries.filter((entry) => entry.kind === kind),
      itemOf: (kind, row, note) => pluginOf(row, principals.ofExport(row, kind, note), principals),
    });
  }

  if (options.approve) await approve(server, report, options.approve, options.dryRun);
  return report.finish();
}
