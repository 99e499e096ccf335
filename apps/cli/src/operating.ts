import { StartupError } from '@penstock/settings';
import { Command } from 'commander';

import { runOnce } from './lifetime.ts';

export const operatingCommands = [
  new Command('migrate')
    .description('bring the database at DATABASE_URL up to this release, as a start would')
    .action(() =>
      runOnce(async ({ DATABASE_URL: url }, lifetime) => {
        if (!url) throw new StartupError('Set DATABASE_URL.');
        lifetime.own(await (await import('@penstock/db')).openPostgres(url));
        return true;
      }),
    ),

  new Command('move-database')
    .description(
      'copy the embedded database to the empty one at DATABASE_URL, while the server is stopped',
    )
    .action(() =>
      runOnce(async (settings, lifetime) =>
        (await import('./move-database.ts')).moveDatabase(settings, lifetime),
      ),
    ),

  new Command('rotate-key')
    .description(
      'encrypt all stored secrets with PENSTOCK_NEW_SECRET_KEY, while the server is stopped',
    )
    .action(() =>
      runOnce(async (settings, lifetime) =>
        (await import('./rotate-key.ts')).rotateKey(settings, lifetime),
      ),
    ),

  new Command('prepare')
    .description("install the Python packages that workers need, as an image's build does")
    .action(() =>
      runOnce(async (settings) => {
        const { prepareEnvironment } = await import('@penstock/python-host');
        for (const name of ['base', 'interpreter'] as const)
          await prepareEnvironment(settings, name);
        return true;
      }),
    ),
];
