import { once } from 'node:events';
import path from 'node:path';

import { Daemon } from '@penstock/local-cluster';

/** Starts a script that was built beside this one, and that prints its URL once it listens. */
export async function startScriptServer(
  name: string,
  ...args: string[]
): Promise<{ daemon: Daemon; url: string }> {
  const script = path.join(import.meta.dirname, `${name}.js`);
  const daemon = new Daemon({
    name,
    command: process.execPath,
    args: [script, ...args],
    ready: /^http/,
  });
  const [[url]] = await Promise.all([once(daemon, 'line'), daemon.start()]);
  return { daemon, url: String(url) };
}
