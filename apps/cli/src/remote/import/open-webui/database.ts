import { createReadStream } from 'node:fs';
import { text } from 'node:stream/consumers';
import { pathToFileURL } from 'node:url';

import type { Grant } from '@penstock/api/imports';
import { StartupError } from '@penstock/settings';

import { decoded, fieldsOf, type Row, type Rows } from './rows.ts';
import { grantsInColumn } from './sharing.ts';

const PAGE_ROWS = 50;

interface Driver {
  /** Parameters are `$1`, `$2` and so on. JSON arrives as text. */
  query(sql: string, values?: unknown[]): Promise<Row[]>;
  listTables: string;
  close(): unknown;
}

export const isPostgres = (source: string): boolean => /^postgres(ql)?(\+\w+)?:\/\//i.test(source);

export async function isDatabase(source: string): Promise<boolean> {
  if (isPostgres(source)) return true;
  return (await text(createReadStream(source, { end: 14 })).catch(() => '')) === 'SQLite format 3';
}

/** Read-only, and in one transaction, so Open WebUI can go on running meanwhile. */
export async function openDatabase(source: string): Promise<Database> {
  const driver = await (isPostgres(source) ? postgres : sqlite)(source).catch(unreadable);
  const names = await driver.query(driver.listTables).catch(unreadable);
  const database = new Database(driver, new Set(names.map(({ name }) => name)));
  if (['user', 'auth', 'chat'].every((table) => database.has(table))) return database;
  throw new StartupError('This is not the database of Open WebUI: it has no users or chats.');
}

/** Open WebUI's, of any release from 0.6 on. A table that a release lacks reads as empty. */
export class Database {
  constructor(
    private readonly driver: Driver,
    private readonly tables: Set<unknown>,
  ) {}

  has(table: string): boolean {
    return this.tables.has(table);
  }

  async count(table: string): Promise<number> {
    return Number((await this.select('count(*) AS count', table))[0]?.['count'] ?? 0);
  }

  /** All rows, a page at a time. */
  async table(table: string): Promise<Rows> {
    return { rows: this.pages(table), count: await this.count(table) };
  }

  where(table: string, equal: Row = {}): Promise<Row[]> {
    const conditions = Object.keys(equal).map((column, at) => `"${column}" = $${at + 1}`);
    const rest = `WHERE ${conditions.join(' AND ') || 'true'} ORDER BY id`;
    return this.select('*', table, rest, Object.values(equal));
  }

  /** Newer releases have a row for each setting, and older ones one document for all. */
  async setting(name: string): Promise<unknown> {
    const [latest] = await this.select('*', 'config', 'ORDER BY 1 DESC LIMIT 1');
    if (latest && 'key' in latest) {
      return decoded((await this.select('*', 'config', 'WHERE key = $1', [name]))[0]?.['value']);
    }
    return name.split('.').reduce((value, key) => fieldsOf(value)[key], decoded(latest?.['data']));
  }

  /** With Open WebUI's ids. Where there is a table of grants, a thing without any is private. */
  async grantsOn(type: string, row: Row): Promise<Grant[]> {
    if (!this.has('access_grant')) return grantsInColumn(type, row);
    const rows = await this.where('access_grant', { resource_type: type, resource_id: row['id'] });
    return rows as unknown as Grant[];
  }

  async close(): Promise<void> {
    await this.driver.close();
  }

  private async *pages(table: string): AsyncGenerator<Row> {
    const rest = `WHERE id > $1 ORDER BY id LIMIT ${PAGE_ROWS}`;
    let page: Row[] = [];
    do {
      page = await this.select('*', table, rest, [page.at(-1)?.['id'] ?? '']);
      yield* page;
    } while (page.length === PAGE_ROWS);
  }

  private async select(what: string, table: string, rest = '', values?: unknown[]): Promise<Row[]> {
    if (!this.has(table)) return [];
    return this.driver.query(`SELECT ${what} FROM "${table}" ${rest}`, values).catch(unreadable);
  }
}

async function sqlite(file: string): Promise<Driver> {
  const { default: Sqlite } = await import('libsql');
  const connection = new Sqlite(`${pathToFileURL(file).href}?mode=ro`, { timeout: 10 });
  connection.exec('BEGIN');
  const statements = new Map<string, ReturnType<typeof connection.prepare>>();
  return {
    listTables: "SELECT name FROM sqlite_master WHERE type = 'table'",
    async query(sql, values = []) {
      if (!statements.has(sql)) statements.set(sql, connection.prepare(sql.replaceAll('$', '?')));
      return statements.get(sql)!.all(values) as Row[];
    },
    close: () => connection.close(),
  };
}

async function postgres(url: string): Promise<Driver> {
  const { Client, types } = await import('pg');
  const client = new Client({
    connectionString: url.replace(/^[^:]+/, 'postgres'),
    connectionTimeoutMillis: 10_000,
  });
  for (const json of [types.builtins.JSON, types.builtins.JSONB])
    client.setTypeParser(json, String);
  // The next query fails with the reason.
  await client.on('error', () => {}).connect();
  await client.query('BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY');
  return {
    listTables:
      'SELECT tablename AS name FROM pg_tables WHERE schemaname = ANY(current_schemas(false))',
    query: async (sql, values) => (await client.query<Row>(sql, values)).rows,
    close: () => client.end(),
  };
}

function unreadable(cause: unknown): never {
  const { message, code } = cause as NodeJS.ErrnoException;
  throw new StartupError(`Cannot read Open WebUI's database: ${message || code}`);
}
