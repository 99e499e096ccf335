import Sqlite from 'libsql';

type Rows = Record<string, unknown>[];

/** Of the password "old password", by Python's bcrypt. */
export const BCRYPT = '$2b$04$bSO7kcsLzsc3I8H/MJ/NU.yRKTU96NTl/kHKfrf.XXt2seOtFs5yC';
export const THEN = 1_700_000_000;

/**
 * A database in Open WebUI's shape, with the columns that the rows have. It stays open, as that of
 * a running installation does, so its rows are only in the write-ahead log.
 */
export function openWebUiDatabase(file: string, tables: Record<string, Rows>): Sqlite.Database {
  const database = new Sqlite(file);
  database.exec('PRAGMA journal_mode = WAL; PRAGMA synchronous = OFF');
  for (const [table, given] of Object.entries(tables)) {
    const rows: Rows = given.map((row, at) => ({ ...(!row.key && { id: `${at}` }), ...row }));
    const columns = [...new Set(rows.flatMap(Object.keys))];
    database.exec(`CREATE TABLE "${table}" (${columns.join() || 'id'})`);
    for (const row of rows) {
      const values = columns.map((name) => stored(row[name]));
      database
        .prepare(`INSERT INTO "${table}" VALUES (${values.map(() => '?').join()})`)
        .run(values);
    }
  }
  return database;
}

function stored(value: unknown): unknown {
  if (typeof value === 'boolean') return Number(value);
  return typeof value === 'object' ? JSON.stringify(value) : (value ?? null);
}

export function people(...users: Rows): Record<'user' | 'auth', Rows> {
  return {
    user: users.map((user) => {
      return { name: user.id, email: `${user.id as string}@example.com`, role: 'user', ...user };
    }),
    auth: users.map(({ id }) => ({ id, password: BCRYPT, active: id !== 'gone' })),
  };
}

export function chatRow(id: string, userId: string, question: object = {}): Rows[number] {
  const messages = {
    q: { role: 'user', content: `Question of ${id}`, parentId: null, ...question },
    a: { role: 'assistant', content: 'An answer\0', parentId: 'q' },
  };
  const chat = { history: { currentId: 'a', messages } };
  return { id, user_id: userId, title: id, chat, created_at: THEN, updated_at: THEN + 1 };
}
