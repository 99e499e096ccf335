import { Injectable } from '@nestjs/common';
import { type Actor, AuditLog } from '@penstock/audit';
import { Database, type Prisma, type Transaction } from '@penstock/db';
import { JobQueue } from '@penstock/job-queue';
import { ingestAgain, type SearchScope } from '@penstock/knowledge';
import { log } from '@penstock/logging';
import type { JsonObject } from '@penstock/protocol';

import { type Principal, reachOf, readableBy } from '../access/index.ts';
import { Files, NoSuchFile } from '../files/index.ts';
import { containing, type Page, type Window } from '../http/pages.ts';
import type { Requester } from '../identity/caller.ts';
import { KnowledgeBases } from './knowledge-bases.ts';

const DESCRIBED = {
  file: { omit: { text: true } },
  knowledge: { select: { id: true, name: true } },
} as const;

export type Entry = Prisma.KnowledgeFileGetPayload<{ include: typeof DESCRIBED }>;

export interface EntryFilter extends Window {
  /** By default, all that the reader may read. */
  scope?: SearchScope;
  knowledgeId?: string;
  fileIds?: string[];
  status?: Entry['status'];
  /** Part of the file's name. */
  query?: string;
}

/** Which files are in which knowledge base. Their ingestion is a job's. */
@Injectable()
export class KnowledgeFiles {
  constructor(
    private readonly database: Database,
    private readonly audit: AuditLog,
    private readonly queue: JobQueue,
    private readonly bases: KnowledgeBases,
    private readonly files: Files,
  ) {}

  async list(
    reader: Principal,
    { scope, knowledgeId, fileIds, status, query, ...window }: EntryFilter,
  ): Promise<Page<Entry>> {
    const { knowledgeFile: table } = this.database.prisma;
    const where: Prisma.KnowledgeFileWhereInput = {
      knowledgeId,
      status,
      fileId: fileIds && { in: fileIds },
      knowledge: readableBy(reader),
      file: { name: containing(query) },
      OR: scope && [{ knowledgeId: { in: scope.knowledgeIds } }, ...scope.files],
    };
    const orderBy = [{ file: { name: 'asc' } }, { fileId: 'asc' }, { knowledgeId: 'asc' }] as const;
    const [items, total] = await Promise.all([
      table.findMany({ where, orderBy: [...orderBy], include: DESCRIBED, ...window }),
      table.count({ where }),
    ]);
    return { items, total };
  }

  /** Only its owner or an administrator can publish a file. Adding one twice changes nothing. */
  async add(by: Requester, knowledgeId: string, fileIds: string[]): Promise<void> {
    await this.bases.get(by.caller, knowledgeId, 'write');
    const atHand = new Set(
      (await this.files.list(reachOf(by.caller), fileIds)).map(({ id }) => id),
    );
    const missing = fileIds.find((id) => !atHand.has(id));
    if (missing !== undefined) throw new NoSuchFile(missing);
    const data = fileIds.map((fileId) => ({ knowledgeId, fileId }));
    await this.change('add_files', by, knowledgeId, { file_ids: fileIds }, (tx) =>
      tx.knowledgeFile.createMany({ data, skipDuplicates: true }),
    );
    await this.wakeJob();
  }

  async reindexFile(by: Requester, knowledgeId: string, fileId: string): Promise<void> {
    await this.bases.get(by.caller, knowledgeId, 'write');
    await this.change('reindex', by, knowledgeId, { file_ids: [fileId] }, async (tx) => {
      if ((await ingestAgain(tx, { knowledgeId, fileId })).count === 0)
        throw new NoSuchFile(fileId);
    });
    await this.wakeJob();
  }

  async reindexAll(actor: Actor): Promise<void> {
    await this.audit.change({ action: 'knowledge.reindex', actor }, (tx) => ingestAgain(tx, {}));
    await this.wakeJob();
  }

  async remove(
    by: Requester,
    knowledgeId: string,
    fileId: string,
    deleted: boolean,
  ): Promise<void> {
    await this.bases.get(by.caller, knowledgeId, 'write');
    await this.change(
      'remove_files',
      by,
      knowledgeId,
      { file_ids: [fileId], deleted },
      async (tx) => {
        const { count } = await tx.knowledgeFile.deleteMany({ where: { knowledgeId, fileId } });
        if (count === 0) throw new NoSuchFile(fileId);
        if (deleted) await this.files.delete(reachOf(by.caller), fileId, tx);
      },
    );
  }

  async removeAll(by: Requester, knowledgeId: string): Promise<void> {
    await this.bases.get(by.caller, knowledgeId, 'write');
    await this.change('reset', by, knowledgeId, {}, (tx) =>
      tx.knowledgeFile.deleteMany({ where: { knowledgeId } }),
    );
  }

  /** The job also repeats by itself, so a queue that is down only delays it. */
  async wakeJob(): Promise<void> {
    await this.queue.add('ingest-knowledge', null).catch((error: unknown) => {
      log.warn({ reason: String(error) }, 'Could not queue an ingestion');
    });
  }

  private change(
    verb: string,
    { actor }: Requester,
    id: string,
    detail: JsonObject,
    apply: (tx: Transaction) => Promise<unknown>,
  ): Promise<void> {
    const event = { action: `knowledge.${verb}`, actor, detail: { knowledge_id: id, ...detail } };
    return this.audit.change(event, async (tx) => {
      await tx.knowledgeBase.updateMany({ where: { id }, data: { updatedAt: new Date() } });
      await apply(tx);
    });
  }
}
