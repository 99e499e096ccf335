import { preparePythonHost } from '@penstock/python-host';
import { prepareSandbox } from '@penstock/sandbox';
import { readSettings } from '@penstock/settings';

import { chosenServer } from './login.ts';
import { printTable, remark } from './output.ts';
import type { Server } from './server.ts';

const MOST_LAG_SECONDS = 300;

/** Each says what it found, or throws what is wrong. */
type Checks = Record<string, () => Promise<string>>;

export async function doctor({
  server,
  json,
}: {
  server?: boolean;
  json?: boolean;
}): Promise<boolean> {
  const results = [];
  for (const [check, run] of Object.entries(
    server ? serverChecks(await chosenServer()) : machineChecks,
  )) {
    results.push(
      await run().then(
        (found) => ({ check, ok: true, found }),
        (error: unknown) => ({ check, ok: false, found: (error as Error).message }),
      ),
    );
  }
  if (json) console.log(JSON.stringify(results));
  else printTable(results.map(({ check, ok, found }) => [ok ? 'ok' : 'FAIL', check, found]));
  return results.every(({ ok }) => ok);
}

const machineChecks: Checks = {
  async python() {
    remark("Checking Python's packages, which are installed if they are missing…");
    return (await preparePythonHost(readSettings(process.env))).command;
  },
  async sandbox() {
    const settings = readSettings(process.env);
    const sandbox = await prepareSandbox(settings, (await preparePythonHost(settings)).command);
    await sandbox.close();
    if (!sandbox.enforced)
      throw new Error('It is off (PENSTOCK_SANDBOX), so plugins have all your rights.');
    return 'A trial process was confined';
  },
};

function serverChecks(server: Server): Checks {
  return {
    ready: () => server.get('/ready').then(() => server.url),
    async workers() {
      const workers = await server.get<Record<string, string>[]>('/api/v1/workers');
      const versions = new Set(workers.map(({ version }) => version));
      if (versions.size > 1)
        throw new Error(`They run different releases: ${[...versions].join(', ')}`);
      return [...new Set(workers.map(({ role, pool }) => `${role}.${pool}`))].join(', ');
    },
    async audit() {
      const status = await server.get<{
        sealed: number;
        exported: number;
        lag_seconds: number;
        last_error: string | null;
      }>('/api/v1/audit/status');
      if (status.last_error) throw new Error(status.last_error);
      if (status.lag_seconds > MOST_LAG_SECONDS)
        throw new Error(`Export is ${status.lag_seconds} s behind.`);
      return `${status.exported} of ${status.sealed} records exported`;
    },
  };
}
