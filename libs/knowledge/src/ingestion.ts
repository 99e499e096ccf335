import { randomUUID } from 'node:crypto';

import type { Database, Prisma, Statement, Transaction } from '@penstock/db';
import { Fault } from '@penstock/protocol';

import { termsOf } from './full-text.ts';
import type { Passage } from './passages.ts';
import { storeVectors } from './vectors.ts';

/** An attempt that has stored nothing for this long has died, and another takes over. */
const LEASE_MS = 600_000;

const CLAIM: Statement = {
  name: 'claim-ingestion',
  text: `UPDATE knowledge_files
    SET claim = $1, attempts = attempts + 1, due_at = now() + interval '${LEASE_MS} ms'
    WHERE (knowledge_id, file_id) = (
      SELECT knowledge_id, file_id FROM knowledge_files
      WHERE status = 'pending' AND due_at <= now() + interval '1 s'
      ORDER BY due_at LIMIT 1 FOR UPDATE SKIP LOCKED)
    RETURNING knowledge_id AS "knowledgeId", file_id AS "fileId", attempts`,
};

type Changes = Prisma.KnowledgeFileUpdateManyMutationInput;

export const SUPERSEDED = new Fault('cancelled', 'The file was changed or removed meanwhile.');

/** Makes files pending again, and disowns any attempt that is under way. */
export function ingestAgain(
  tx: Transaction,
  where: Prisma.KnowledgeFileWhereInput,
): Promise<{ count: number }> {
  const data: Changes = {
    status: 'pending',
    error: null,
    attempts: 0,
    claim: null,
    dueAt: new Date(0),
  };
  return tx.knowledgeFile.updateMany({ where, data });
}

/** One attempt to index one file of a knowledge base. Once disowned, it can write nothing. */
export class Ingestion {
  private constructor(
    private readonly database: Database,
    private readonly claim: string,
    readonly knowledgeId: string,
    readonly fileId: string,
    /** This one included. */
    readonly attempts: number,
  ) {}

  /** Takes the file that has waited longest. */
  static async next(database: Database): Promise<Ingestion | undefined> {
    const claim = randomUUID();
    type Row = Pick<Ingestion, 'knowledgeId' | 'fileId' | 'attempts'>;
    const [row] = await database.query<Row>(CLAIM, [claim]);
    return row && new Ingestion(database, claim, row.knowledgeId, row.fileId, row.attempts);
  }

  async clear(): Promise<void> {
    const { knowledgeId, fileId } = this;
    await this.holding({ passageCount: 0 }, (tx) =>
      tx.passage.deleteMany({ where: { knowledgeId, fileId } }),
    );
  }

  /** Gives their ids, in order. The first is also found by the file's name. */
  async add(passages: Passage[], title = ''): Promise<bigint[]> {
    const texts = passages.map(({ text }) => text);
    const terms = await termsOf(this.database, texts.with(0, `${title} ${texts[0]}`), this);
    const rows = await this.holding(
      { passageCount: { increment: passages.length } },
      (tx) => tx.$queryRaw<{ id: bigint }[]>`
        INSERT INTO passages (knowledge_id, file_id, start, text, terms)
        SELECT ${this.knowledgeId}, ${this.fileId}, start, text, terms::tsvector
        FROM unnest(${passages.map(({ start }) => start)}::int[], ${texts}::text[], ${terms}::text[])
          AS given (start, text, terms)
        RETURNING id`,
    );
    return rows.map(({ id }) => id);
  }

  addVectors(passageIds: bigint[], vectors: number[][]): Promise<void> {
    return this.holding({}, (tx) => storeVectors(tx, passageIds, vectors));
  }

  async end(changes: Changes): Promise<void> {
    await this.update(this.database.prisma, { ...changes, claim: null });
  }

  private holding<Result>(
    changes: Changes,
    work: (tx: Transaction) => Promise<Result>,
  ): Promise<Result> {
    return this.database.prisma.$transaction(async (tx) => {
      const dueAt = new Date(Date.now() + LEASE_MS);
      if ((await this.update(tx, { ...changes, dueAt })).count === 0) throw SUPERSEDED;
      return work(tx);
    });
  }

  private update(tx: Transaction, data: Changes): Promise<{ count: number }> {
    const { knowledgeId, fileId, claim } = this;
    return tx.knowledgeFile.updateMany({ where: { knowledgeId, fileId, claim }, data });
  }
}

/** New words wait in a list that every search reads, and the embedded database has no vacuum. */
export async function tidyIndex({ prisma }: Database): Promise<void> {
  await prisma.$executeRaw`SELECT gin_clean_pending_list('passages_terms_idx')`;
}
