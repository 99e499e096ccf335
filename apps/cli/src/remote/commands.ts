import { Command } from 'commander';

import { runOnce } from '../lifetime.ts';
import type { ApplyOptions } from './apply/apply.ts';
import type { TailOptions } from './audit-tail.ts';
import type { ChatOptions } from './chat.ts';
import type { ImportOptions } from './import/import.ts';
import type { LoginOptions } from './login.ts';
import type { Server } from './server.ts';

const command = (name: string, description: string): Command =>
  new Command(name).description(description).option('--json', 'print JSON').showHelpAfterError();

/** Loads only the command that is used. */
function remotely<Module>(
  load: () => Promise<Module>,
  run: (module: Module, server: Server) => Promise<boolean>,
  options?: { follow?: boolean },
): Promise<never> {
  return runOnce(
    async () => run(await load(), await (await import('./login.ts')).chosenServer()),
    options,
  );
}

export const remoteCommands = [
  command(
    'login',
    'sign in to a server, with an API key or a password from the terminal or standard input',
  )
    .argument('[url]', "the server's address", 'http://localhost:8080')
    .option('--email <address>', 'sign in with a password, and not an API key')
    .action((url: string, options: LoginOptions) =>
      runOnce(async () => (await import('./login.ts')).logIn(url, options)),
    ),

  command('chat', 'ask a model; with no message, from standard input or in a conversation')
    .argument('[message...]')
    .option('-m, --model <id>', "by default, the first provider's model that you may use")
    .option('-t, --tool <id>', 'offer a tool; may be repeated', (id, ids?: string[]) => [
      ...(ids ?? []),
      id,
    ])
    .action((words: string[], options: ChatOptions) =>
      remotely(
        () => import('./chat.ts'),
        ({ chat }, server) => chat(server, words.join(' '), options),
      ),
    ),

  command('apply', "make the server's plugins, valves and policies match a folder")
    .argument('<folder>')
    .option('--dry-run', 'only list what would change')
    .option('--prune', 'also delete the plugins that the folder lacks, except the built-in ones')
    .action((folder: string, options: ApplyOptions) =>
      remotely(
        () => import('./apply/apply.ts'),
        ({ apply }, server) => apply(server, folder, options),
      ),
    ),

  command('import', 'move an Open WebUI installation, or only its plugins, to the server')
    .argument(
      '<source...>',
      'its webui.db or postgres:// URL; or, for plugins, its http(s):// address or export files',
    )
    .option('--dry-run', 'only list what would be moved')
    .option('--approve [plugin...]', 'apply the proposed policies: all, or those of these plugins')
    .option('--plugins-only', 'leave the rest of a database alone')
    .option('--without <filter...>', 'switch models on even if these filters did not move')
    .option('--uploads <folder>', 'its uploaded files; by default, uploads/ beside webui.db')
    .option('--sign-on <provider>', "which of its sign-on providers is this server's, such as oidc")
    .addHelpText(
      'after',
      '\nOPEN_WEBUI_TOKEN is an administrator’s key for its API. WEBUI_SECRET_KEY opens encrypted valves.',
    )
    .action((sources: string[], options: ImportOptions) =>
      remotely(
        () => import('./import/import.ts'),
        ({ importFrom }, server) => importFrom(server, sources, options),
      ),
    ),

  command('doctor', 'check that this machine can run plugins')
    .option('--server', 'check the server instead, as its administrator')
    .action((options: object) =>
      runOnce(async () => (await import('./doctor.ts')).doctor(options)),
    ),
];

const pluginCommands = (): Promise<typeof import('./plugin-commands.ts')> =>
  import('./plugin-commands.ts');

export const remotePluginCommands = [
  command('list', "list the server's plugins").action((options: object) =>
    remotely(pluginCommands, ({ list }, server) => list(server, options)),
  ),

  command('push', "save plugins on the server, each under its file's name")
    .argument('<path...>', 'source files, export files, or folders of them')
    .action((paths: string[], options: object) =>
      remotely(pluginCommands, ({ push }, server) => push(server, paths, options)),
    ),

  command('pull', "write a plugin's live source to a file")
    .argument('<id>')
    .option('--to <folder>', 'where to write it', '.')
    .option('--force', 'replace a file that differs')
    .action((id: string, options: { to: string }) =>
      remotely(pluginCommands, ({ pull }, server) => pull(server, id, options)),
    ),

  command('logs', 'print what a plugin has printed')
    .argument('<id>')
    .option('-f, --follow', 'go on until interrupted')
    .action((id: string, options: object) =>
      remotely(pluginCommands, ({ logs }, server) => logs(server, id, options), options),
    ),
];

export const auditTailCommand = command('tail', "print the server's latest audit records")
  .option('-n, --lines <count>', 'how many, up to 1,000', '20')
  .option('-f, --follow', 'go on until interrupted')
  .option('--email <address>', "only this user's")
  .option('--plugin <id>', "only this plugin's")
  .option('--turn <id>', "only this turn's")
  .option('--action <name>', 'such as tool.run')
  .option('--outcome <name>', 'such as failure or denied')
  .action((options: TailOptions) =>
    remotely(
      () => import('./audit-tail.ts'),
      ({ tailAudit }, server) => tailAudit(server, options),
      options,
    ),
  );
