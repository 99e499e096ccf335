import type { Database, Transaction } from './database.ts';

const BATCH = 50;
const HOUR_MS = 3_600_000;

/** Both names are quoted. */
interface Column {
  table: string;
  column: string;
}

/**
 * Replaces every encrypted value, in one transaction, and resolves with how many there were. They
 * are found by their columns' names, which begin with `sealed`, so a new one cannot be forgotten.
 */
export function rewriteSealed(
  { prisma }: Database,
  rewrite: (sealed: string) => string,
): Promise<number> {
  const rewriteAll = async (tx: Transaction): Promise<number> => {
    const columns = await tx.$queryRaw<Column[]>`
      SELECT quote_ident(table_name) AS "table", quote_ident(column_name) AS "column"
      FROM information_schema.columns
      WHERE table_schema = current_schema() AND column_name LIKE 'sealed%' AND data_type = 'text'`;
    let count = 0;
    for (const column of columns) count += await rewriteColumn(tx, column, rewrite);
    return count;
  };
  return prisma.$transaction(rewriteAll, { timeout: HOUR_MS });
}

async function rewriteColumn(
  tx: Transaction,
  { table, column }: Column,
  rewrite: (sealed: string) => string,
): Promise<number> {
  // Triggers keep some rows from changing. This also locks the table until the commit.
  await tx.$executeRawUnsafe(`ALTER TABLE ${table} DISABLE TRIGGER USER`);
  await tx.$executeRawUnsafe(`DECLARE old_values CURSOR FOR
    SELECT ctid::text AS place, ${column} AS sealed FROM ${table} WHERE ${column} IS NOT NULL`);
  let count = 0;
  for (;;) {
    const rows = await tx.$queryRawUnsafe<{ place: string; sealed: string }[]>(
      `FETCH ${BATCH} FROM old_values`,
    );
    if (rows.length === 0) break;
    count += await tx.$executeRawUnsafe(
      `UPDATE ${table} SET ${column} = fresh.sealed
       FROM json_to_recordset($1::text::json) AS fresh(place tid, sealed text)
       WHERE ${table}.ctid = fresh.place`,
      JSON.stringify(rows.map(({ place, sealed }) => ({ place, sealed: rewrite(sealed) }))),
    );
  }
  await tx.$executeRawUnsafe('CLOSE old_values');
  await tx.$executeRawUnsafe(`ALTER TABLE ${table} ENABLE TRIGGER USER`);
  return count;
}
