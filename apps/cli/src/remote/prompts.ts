import { confirm, isCancel, password, text } from '@clack/prompts';
import { StartupError } from '@penstock/settings';

import { printable } from './output.ts';

/** Standard output is for results. */
const output = process.stderr;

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
