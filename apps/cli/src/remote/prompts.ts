import { confirm, isCancel, password, text, updateSettings } from '@clack/prompts';
import { StartupError } from '@penstock/settings';

import { printable } from './output.ts';

/** Standard output is for results. */
const output = process.stderr;

// Ctrl-D would otherwise close the input and leave the prompt waiting.
updateSettings({ aliases: { '\u0004': 'cancel' } });

export async function askOrNothing(message: string): Promise<string> {
  const answer = await text({ message: printable(message), output });
  return isCancel(answer) ? '' : answer.trim();
}

export async function askFor(message: string, kind: 'text' | 'password'): Promise<string> {
  return unlessCancelled(await { text, password }[kind]({ message: printable(message), output }));
}

export async function askWhether(message: string): Promise<boolean> {
  return unlessCancelled(
    await confirm({ message: printable(message), initialValue: false, output }),
  );
}

function unlessCancelled<Value>(answer: Value): Exclude<Value, symbol> {
  if (isCancel(answer)) throw new StartupError('Cancelled.');
  return answer as Exclude<Value, symbol>;
}
