import { Command, InvalidArgumentError, Option } from 'commander';

import type { RunOptions } from './run.ts';

const KINDS = ['tool', 'filter', 'pipe', 'action'];

/** For authors. None of these needs a server, and each is loaded only when it is used. */
export const pluginCommand = new Command('plugin')
  .description('write, run and check plugins, and move them to and from a server')
  .showHelpAfterError();

pluginCommand
  .command('new')
  .description('start a plugin from a template')
  .argument('<file>', 'the file to create, whose extension chooses the language')
  .addOption(new Option('--kind <kind>', 'what it is').choices(KINDS).default('tool'))
  .action(async (file: string, { kind }: { kind: string }) =>
    (await import('./new.ts')).createPlugin(file, kind),
  );

pluginCommand
  .command('run')
  .description('call one tool or hook in the sandbox, and print its events and its result')
  .argument('<file>', 'a source file, or an export file with one plugin')
  .argument(
    '[entry]',
    "a tool's name, inlet, request, stream, outlet, pipe, pipes, action or event",
  )
  .option('--args <json>', "a tool's arguments, a stream hook's chunk, or any other hook's body")
  .option('--message <text>', 'the text of the last message, in place of a whole body')
  .option('--valves <json>', 'the valves', json)
  .option('--user-valves <json>', "the user's valves", json)
  .option('--user <json>', 'fields of __user__', json)
  .option('--policy <json>', 'fields of the policy, such as env or timeout_seconds', json)
  .option('--allow <host:port>', 'an egress grant; may be repeated', collect(String))
  .option(
    '--answer <json>',
    "the answer to the plugin's next question; may be repeated",
    collect(json),
  )
  .option('--with <file>', 'a tool that it may call in a chain; may be repeated', collect(String))
  .option('--json', 'print one JSON object: {result, events, error}')
  .option('--stdin', 'make one call for each line of JSON that is read, as the test helpers do')
  .action(async (file: string, entry: string | undefined, options: RunOptions) =>
    (await import('./run.ts')).runPlugin(file, entry, options),
  );

pluginCommand
  .command('check')
  .description('build and load plugins with no network, and list what a reviewer should see')
  .argument('<path...>', 'source files, export files, or folders of them')
  .option('--json', 'print an array of {path, kind, ok, error, findings}')
  .action(async (paths: string[], options: { json?: boolean }) =>
    (await import('./check.ts')).checkPlugins(paths, options),
  );

function json(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch (error) {
    throw new InvalidArgumentError(`It is not JSON: ${(error as Error).message}`);
  }
}

function collect<Item>(read: (text: string) => Item): (text: string, earlier?: Item[]) => Item[] {
  return (text, earlier = []) => [...earlier, read(text)];
}
