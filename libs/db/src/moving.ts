import { Client } from 'pg';

import type { Database } from './database.ts';

/** A row can hold half a megabyte of a file. */
const ROWS_AT_ONCE = 64;

const TABLES = `SELECT oid::regclass::text AS name FROM pg_class
  WHERE relkind = 'r' AND relnamespace = current_schema()::regnamespace AND relname <> '_migrations'`;
const FOREIGN_KEYS = `SELECT
    format('ALTER TABLE %s DROP CONSTRAINT %I', conrelid::regclass, conname) AS drop,
    format('ALTER TABLE %s ADD CONSTRAINT %I %s', conrelid::regclass, conname, pg_get_constraintdef(oid)) AS add
  FROM pg_constraint WHERE contype = 'f' AND connamespace = current_schema()::regnamespace`;
const SEQUENCES = `SELECT quote_ident(sequencename) AS name, last_value::text AS value
  FROM pg_sequences WHERE schemaname = current_schema() AND last_value IS NOT NULL`;

/**
 * Copies every row of the embedded database to a server that has the same tables and must never have
 * been used, all or nothing. Resolves to the number of rows.
 */
export async function copyToPostgres(source: Database, url: string): Promise<number> {
  const read: Read = (text) => source.query({ name: '', text }, []);
  // On a connection of its own, since no statement here has a time limit.
  const target = new Client(url).on('error', () => {});
  await target.connect();
  try {
    await target.query('BEGIN');
    // Without its keys and triggers, the tables can be filled in any order.
    const { rows: keys } = await target.query<{ drop: string; add: string }>(FOREIGN_KEYS);
    for (const { drop } of keys) await target.query(drop);
    let rows = 0;
    for (const { name } of await read<{ name: string }>(TABLES))
      rows += await copyTable(name, read, target);
    for (const { add } of keys) await target.query(add);
    for (const { name, value } of await read<{ name: string; value: string }>(SEQUENCES)) {
      await target.query('SELECT setval($1, $2)', [name, value]);
    }
    await target.query('ANALYZE; COMMIT');
    return rows;
  } finally {
    await target.end();
  }
}

type Read = <Row>(text: string) => Promise<Row[]>;

/** A row travels as PostgreSQL's own text for it, which loses nothing of any type. */
async function copyTable(table: string, read: Read, target: Client): Promise<number> {
  await target.query(`ALTER TABLE ${table} DISABLE TRIGGER USER; DELETE FROM ${table}`);
  await read(`DECLARE moving CURSOR WITH HOLD FOR SELECT whole::text FROM ${table} AS whole`);
  let count = 0;
  for (
    let rows;
    (rows = await read<{ whole: string }>(`FETCH ${ROWS_AT_ONCE} FROM moving`)).length > 0;
  ) {
    const insert = `INSERT INTO ${table} SELECT * FROM unnest($1::text[]::${table}[])`;
    await target.query(insert, [rows.map(({ whole }) => whole)]);
    count += rows.length;
  }
  await read('CLOSE moving');
  await target.query(`ALTER TABLE ${table} ENABLE TRIGGER USER`);
  return count;
}
