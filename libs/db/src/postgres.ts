import { log } from '@penstock/logging';
import { StartupError } from '@penstock/settings';
import { PrismaPg } from '@prisma/adapter-pg';
import { Client, type ClientConfig, Pool, TypeOverrides, types } from 'pg';

import { Database, type Statement, transactionOptions } from './database.ts';
import { PrismaClient } from './generated/client.ts';
import { migrate } from './migrate.ts';

const CONNECT_TIMEOUT_MS = 5000;
const STATEMENT_TIMEOUT_MS = 10_000;
const SHARED_CONNECTIONS = 10;
/** One for the audit's writer and one for its lease, which each run one statement at a time. */
const RESERVED_CONNECTIONS = 2;

const bigintsAsNumbers = new TypeOverrides();
bigintsAsNumbers.setTypeParser(types.builtins.INT8, Number);

class Postgres extends Database {
  readonly prisma: PrismaClient;

  constructor(
    private readonly shared: Pool,
    private readonly reserved: Pool,
  ) {
    super();
    this.prisma = new PrismaClient({ adapter: new PrismaPg(shared), transactionOptions });
  }

  async query<Row>({ name, text, reserved }: Statement, values: unknown[]): Promise<Row[]> {
    const pool = reserved ? this.reserved : this.shared;
    const { rows } = await pool.query({ name, text, values, types: bigintsAsNumbers });
    return rows;
  }

  async close(): Promise<void> {
    await this.prisma.$disconnect();
    await Promise.all([this.shared.end(), this.reserved.end()]);
  }
}

export async function openPostgres(url: string): Promise<Database> {
  const config: ClientConfig = {
    connectionString: url,
    application_name: 'penstock',
    connectionTimeoutMillis: CONNECT_TIMEOUT_MS,
    keepAlive: true,
    // A replica that freezes in a transaction must not keep its locks from the others.
    idle_in_transaction_session_timeout: 2 * transactionOptions.timeout,
  };
  await migrateServer(config);
  return new Postgres(poolOf(config, SHARED_CONNECTIONS), poolOf(config, RESERVED_CONNECTIONS));
}

function poolOf(config: ClientConfig, max: number): Pool {
  const pool = new Pool({
    ...config,
    max,
    // Prisma's adapter shifts timestamps in any other zone. A URL's `options` would replace ours.
    // oxlint-disable-next-line typescript/no-misused-promises -- the pool awaits it
    onConnect: (client) => client.query("SET TimeZone = 'UTC'"),
    statement_timeout: STATEMENT_TIMEOUT_MS,
    // The server enforces the time-out above; this one is for a server that has gone silent.
    query_timeout: STATEMENT_TIMEOUT_MS + 1000,
  });
  // An `error` event without a listener ends the process. The pool passes on those of idle
  // connections, and one in use reports through its next query.
  pool.on('error', (error) => log.warn({ reason: error.message }, 'Lost a database connection'));
  pool.on('connect', (client) => client.on('error', () => {}));
  return pool;
}

/** On a connection of its own, since a migration may take longer than any other statement. */
async function migrateServer(config: ClientConfig): Promise<void> {
  const client = new Client(config).on('error', () => {});
  try {
    await client.connect();
    await migrate({
      runScript: (sql) => client.query(sql),
      query: (sql, values) => client.query(sql, values),
    });
  } catch (cause) {
    // When a host has several addresses, Node reports each failure and leaves the message empty.
    const reason = cause instanceof AggregateError ? cause.errors.join('; ') : String(cause);
    throw new StartupError(`Cannot use the database at DATABASE_URL. ${reason}`, { cause });
  } finally {
    await client.end();
  }
}
