import path from 'node:path';

import { PGlite } from '@electric-sql/pglite';
import { Client as PostgresClient } from 'pg';

import type { Deployment } from './deployment.ts';
import type { Loose } from './loose.ts';

/** The embedded database admits one process, so there the server is stopped for the statement. */
export async function runSql(
  deployment: Deployment,
  text: string,
  values: unknown[],
): Promise<Loose[]> {
  if (deployment.databaseUrl) {
    const client = new PostgresClient(deployment.databaseUrl);
    await client.connect();
    const { rows } = await client.query<object>(text, values).finally(() => client.end());
    return rows;
  }

  const running = deployment.daemons().filter((daemon) => daemon.running);
  await Promise.all(running.map((daemon) => daemon.stop()));
  const engine = await PGlite.create(path.join(deployment.dataDir, 'database'));
  try {
    return (await engine.query(text, values)).rows;
  } finally {
    await engine.close();
    if (running.length > 0) await deployment.revive();
  }
}
