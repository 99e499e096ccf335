import { existsSync } from 'node:fs';
import { type FileHandle, mkdir, open, rename, rm } from 'node:fs/promises';
import path from 'node:path';

import type { PGlite } from '@electric-sql/pglite';
import { StartupError } from '@penstock/settings';
import { tryLock } from 'fs-native-extensions';

import { Database, type Statement, transactionOptions } from './database.ts';
import { PrismaClient } from './generated/client.ts';
import { migrate } from './migrate.ts';

class Embedded extends Database {
  constructor(
    readonly prisma: PrismaClient,
    private readonly engine: PGlite,
    private readonly lock: FileHandle,
  ) {
    super();
  }

  async query<Row>(statement: Statement, values: unknown[]): Promise<Row[]> {
    const { rows } = await this.engine.query<Row>(statement.text, values);
    return rows;
  }

  async close(): Promise<void> {
    await this.prisma.$disconnect();
    await this.engine.close();
    await this.lock.close();
  }
}

/** Opens PostgreSQL inside this process, creating its files in `dataDir` on the first start. */
export async function openEmbedded(dataDir: string): Promise<Database> {
  const lock = await lockFolder(dataDir);
  // Loaded here so that the services of a cluster do not pay for them.
  const { PGlite } = await import('@electric-sql/pglite');
  const { vector } = await import('@electric-sql/pglite-pgvector');
  const { PrismaPGlite } = await import('pglite-prisma-adapter');

  const folder = path.join(dataDir, 'database');
  if (!existsSync(folder)) {
    // Built aside, so that an interrupted first start leaves no half-made database.
    const draft = `${folder}.new`;
    await rm(draft, { recursive: true, force: true });
    await (await PGlite.create(draft)).close();
    await rename(draft, folder);
  }

  const engine = await PGlite.create(folder, { extensions: { vector } });
  await engine.exec("SET TimeZone = 'UTC'");
  await migrate({
    runScript: (sql) => engine.exec(sql),
    query: (sql, values) => engine.query(sql, values),
  });
  const prisma = new PrismaClient({ adapter: new PrismaPGlite(engine), transactionOptions });
  return new Embedded(prisma, engine, lock);
}

/** The kernel holds this lock, so it outlasts any stall and is gone the moment its process is. */
async function lockFolder(dataDir: string): Promise<FileHandle> {
  let file: FileHandle;
  try {
    await mkdir(dataDir, { recursive: true, mode: 0o700 });
    file = await open(path.join(dataDir, 'database.lock'), 'a');
  } catch (cause) {
    throw new StartupError(`Cannot write to PENSTOCK_DATA_DIR. ${String(cause)}`, { cause });
  }
  if (tryLock(file.fd)) return file;

  await file.close();
  throw new StartupError(
    `The database in ${dataDir} is in use by another Penstock process. ` +
      'Stop that one, or give this one its own PENSTOCK_DATA_DIR.',
  );
}
