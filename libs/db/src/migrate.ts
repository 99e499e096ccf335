import { readdir, readFile } from 'node:fs/promises';

import { shippedPath } from '@penstock/settings';

/** One connection, on which `migrate` has its transaction. */
export interface MigrationConnection {
  runScript(sql: string): Promise<unknown>;
  query(sql: string, values: unknown[]): Promise<{ rows: unknown[] }>;
}

/**
 * Applies what is missing from prisma/migrations, all or nothing. Replicas that start together
 * take turns. After a failure the caller closes the connection, which rolls back.
 */
export async function migrate(connection: MigrationConnection): Promise<void> {
  await connection.runScript(`
    BEGIN;
    SELECT pg_advisory_xact_lock(hashtext('penstock migrations'));
    CREATE TABLE IF NOT EXISTS _migrations (
      name text PRIMARY KEY,
      applied_at timestamptz NOT NULL DEFAULT now()
    );
  `);
  const entries = await readdir(shippedPath('prisma', 'migrations'), { withFileTypes: true });
  const names = entries.filter((entry) => entry.isDirectory()).map((entry) => entry.name);

  for (const name of names.toSorted()) {
    const { rows: claimed } = await connection.query(
      'INSERT INTO _migrations (name) VALUES ($1) ON CONFLICT DO NOTHING RETURNING name',
      [name],
    );
    if (claimed.length === 0) continue;
    const file = shippedPath('prisma', 'migrations', name, 'migration.sql');
    await connection.runScript(await readFile(file, 'utf8'));
  }
  await connection.runScript('COMMIT');
}
