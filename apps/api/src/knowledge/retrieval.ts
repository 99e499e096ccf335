import { Injectable } from '@nestjs/common';
import { Database, storableText } from '@penstock/db';
import { fused, type Hit, type SearchScope, searchText, searchVectors } from '@penstock/knowledge';
import { Fault } from '@penstock/protocol';
import { withTimeout } from '@penstock/rpc';

import { type Principal, readableBy } from '../access/index.ts';
import { Embeddings, type Occasion } from './embeddings.ts';

/** Each way of searching offers this many passages more than are asked for. */
const SPARE_CANDIDATES = 20;
const EMBEDDING_TIMEOUT_MS = 10_000;
/** As long as a passage or two, which every embedding model takes. */
const MAX_EMBEDDED_LENGTH = 2000;

/** The one way to a passage. */
@Injectable()
export class Retrieval {
  constructor(
    private readonly database: Database,
    private readonly embeddings: Embeddings,
  ) {}

  /** The part of `wanted` that the reader may read now. Without it, all that they may. */
  async scopeOf(
    reader: Principal,
    wanted?: { knowledgeIds: string[]; fileIds?: string[] },
  ): Promise<SearchScope> {
    const { prisma } = this.database;
    const knowledge = readableBy(reader);
    const [bases, files] = await Promise.all([
      prisma.knowledgeBase.findMany({
        where: { ...knowledge, id: wanted && { in: wanted.knowledgeIds } },
        select: { id: true },
      }),
      prisma.knowledgeFile.findMany({
        where: { knowledge, fileId: { in: wanted?.fileIds ?? [] } },
        select: { knowledgeId: true, fileId: true },
      }),
    ]);
    return { knowledgeIds: bases.map(({ id }) => id), files };
  }

  async search(
    scope: SearchScope,
    asked: string,
    count: number,
    occasion: Occasion,
  ): Promise<Hit[]> {
    if (scope.knowledgeIds.length + scope.files.length === 0) return [];
    const [query, candidates] = [storableText(asked), count + SPARE_CANDIDATES];
    const [byWords, vector] = await Promise.all([
      searchText(this.database, scope, query, candidates),
      this.meaningOf(query, occasion),
    ]);
    const byMeaning = vector ? [await searchVectors(this.database, scope, vector, candidates)] : [];
    return fused([byWords, ...byMeaning]).slice(0, count);
  }

  /** While the embedding model is down, words are still searched. The audit has its failure. */
  private async meaningOf(query: string, occasion: Occasion): Promise<number[] | undefined> {
    const signal = withTimeout(EMBEDDING_TIMEOUT_MS, occasion.signal);
    try {
      const text = storableText(query.slice(0, MAX_EMBEDDED_LENGTH));
      return (await this.embeddings.of([text], { ...occasion, signal }))?.[0];
    } catch (error) {
      occasion.signal?.throwIfAborted();
      if (error instanceof Fault && error.code === 'audit_unavailable') throw error;
      return undefined;
    }
  }
}
