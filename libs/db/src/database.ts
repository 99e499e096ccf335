import type { Prisma, PrismaClient } from './generated/client.ts';

export type Transaction = Prisma.TransactionClient;

/** The name is unique to the text: PostgreSQL plans the statement once per connection, or each time if it is empty. */
export interface Statement {
  name: string;
  text: string;
  /** Runs on a connection that nothing else can occupy. For the few that every turn depends on. */
  reserved?: true;
}

/** PostgreSQL, either a server or embedded in this process, with its migrations applied. */
export abstract class Database {
  abstract readonly prisma: PrismaClient;

  /**
   * Runs one statement by itself, bypassing Prisma, for the paths that every turn takes. A `bigint`
   * arrives as a number, and JSON is passed as text. Never await it inside a transaction: the
   * embedded database runs it only once that transaction has ended.
   */
  abstract query<Row>(statement: Statement, values: unknown[]): Promise<Row[]>;

  abstract close(): Promise<void>;
}

/** Transactions that change something take turns at the epoch, so they must be ready to queue. */
export const transactionOptions = { maxWait: 15_000, timeout: 15_000 };
