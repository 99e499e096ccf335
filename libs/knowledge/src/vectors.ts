import type { Database, Transaction } from '@penstock/db';
import { Fault } from '@penstock/protocol';

import { type Hit, HIT_COLUMNS, IN_SCOPE, scopeValues, type SearchScope } from './scope.ts';

/** pgvector indexes no more. */
const MAX_DIMENSIONS = 4000;

const NEAREST = `SELECT ${HIT_COLUMNS}, score FROM (
    SELECT passages.*, 1 - (embedding <=> $3::text::halfvec) AS score
    FROM passage_vectors JOIN passages USING (id) WHERE ${IN_SCOPE}
    ORDER BY embedding <=> $3::text::halfvec LIMIT $4
  ) AS nearest`;

export async function dropVectors(tx: Transaction): Promise<void> {
  await tx.$executeRaw`DROP TABLE IF EXISTS passage_vectors`;
}

/** The only place that needs pgvector to be installed, so Penstock runs without it until then. */
export async function createVectors(tx: Transaction, dimensions: number): Promise<void> {
  if (dimensions > MAX_DIMENSIONS) {
    throw refusal(
      `The model's vectors have ${dimensions} dimensions, of at most ${MAX_DIMENSIONS}.`,
    );
  }
  await tx.$executeRaw`CREATE EXTENSION IF NOT EXISTS vector`.catch(() => {
    throw refusal(
      'An embedding model needs pgvector. Install it, and run `CREATE EXTENSION vector` as a superuser.',
    );
  });
  // From 0.8 on, a search goes on until it has enough passages that the user may read.
  const outdated = await tx.$executeRaw`SELECT FROM pg_extension
    WHERE extname = 'vector' AND string_to_array(extversion, '.')::int[] < '{0,8}'`;
  if (outdated > 0) throw refusal('An embedding model needs pgvector 0.8 or newer.');
  await tx.$executeRawUnsafe(`CREATE TABLE passage_vectors (
    id bigint PRIMARY KEY REFERENCES passages ON DELETE CASCADE,
    embedding halfvec(${dimensions}) NOT NULL)`);
  await tx.$executeRaw`CREATE INDEX ON passage_vectors USING hnsw (embedding halfvec_cosine_ops)`;
}

export async function storeVectors(
  tx: Transaction,
  passageIds: bigint[],
  vectors: number[][],
): Promise<void> {
  await tx.$executeRaw`INSERT INTO passage_vectors (id, embedding)
    SELECT id::bigint, embedding::halfvec
    FROM unnest(${passageIds.map(String)}::text[], ${vectors.map(literal)}::text[]) AS given (id, embedding)`;
}

/** The passages that are closest in meaning, however far that is. */
export function searchVectors(
  { prisma }: Database,
  scope: SearchScope,
  vector: number[],
  count: number,
): Promise<Hit[]> {
  return prisma.$transaction(async (tx) => {
    await tx.$executeRaw`SET LOCAL hnsw.iterative_scan = strict_order`;
    return tx.$queryRawUnsafe<Hit[]>(NEAREST, ...scopeValues(scope), literal(vector), count);
  });
}

/** At length 1, any vector fits half precision. */
function literal(vector: number[]): string {
  const length = Math.hypot(...vector) || 1;
  return `[${vector.map((part) => (part / length).toPrecision(5)).join()}]`;
}

function refusal(message: string): Fault {
  return new Fault('invalid_request', message);
}

/** Undefined while there is no table of vectors. */
export async function storedDimensions({ prisma }: Database): Promise<number | undefined> {
  const [column] = await prisma.$queryRaw<{ dimensions: number }[]>`SELECT atttypmod AS dimensions
    FROM pg_attribute WHERE attrelid = to_regclass('passage_vectors') AND attname = 'embedding'`;
  return column?.dimensions;
}
