import { serviceNames, type ServiceName } from '@penstock/local-cluster';
import { productVersion } from '@penstock/settings';
import { Argument, program } from 'commander';

import { runOnce, runUntilStopped } from './lifetime.ts';
import { operatingCommands } from './operating.ts';
import { pluginCommand } from './plugin/commands.ts';
import { auditTailCommand, remoteCommands, remotePluginCommands } from './remote/commands.ts';

// Each command imports its own code, so that none waits for the others' to load.
program
  .name('penstock')
  .description('Runs LLM chat extensions. Settings come from the environment.')
  .version(productVersion())
  .showHelpAfterError();

program
  .command('serve')
  .description('run every service in this process, or only the one named')
  .addArgument(new Argument('[service]', 'one service of a cluster').choices(serviceNames))
  .action((service?: ServiceName) =>
    runUntilStopped(async (settings, lifetime) =>
      (await import('./serve.ts')).serve(service, settings, lifetime),
    ),
  );

program
  .command('cluster')
  .description('run PostgreSQL, NATS, Redis and one process per service on this machine')
  .action(() =>
    runUntilStopped(async (settings, lifetime) =>
      (await import('./cluster.ts')).runCluster(import.meta.filename, settings, lifetime),
    ),
  );

program
  .command('audit')
  .description('work with the audit log')
  .addCommand(auditTailCommand)
  .command('verify')
  .description("check the chain, using the server's database settings and key")
  .option('--server', 'ask the server that you are signed in to instead')
  .option('--json', 'print the verdict as JSON')
  .action((options: object) =>
    runOnce(async (settings, lifetime) =>
      (await import('./audit-verify.ts')).verifyAudit(settings, lifetime, options),
    ),
  );

program
  .command('nats-config')
  .description('print NATS users, each limited to the subjects of one service in one pool')
  .argument('[service.pool...]', 'workers outside the default pool, such as pipe-worker.gpu')
  .action(async (others: string[]) =>
    console.log((await import('./nats-config.ts')).natsConfig(others)),
  );

program
  .command('openapi')
  .description("print the API's OpenAPI document")
  .action(async () => {
    const { describeApi } = await import('@penstock/api');
    console.log(JSON.stringify(await describeApi(), null, 2));
  });

for (const command of remotePluginCommands) pluginCommand.addCommand(command);
for (const command of [pluginCommand, ...remoteCommands, ...operatingCommands])
  program.addCommand(command);

await program.parseAsync();
