import { BadRequestException } from '@nestjs/common';

import { asJson } from '../../chats/chats.ts';
import type { KnowledgeFiles } from '../../knowledge/index.ts';
import { requireRoom } from '../../memories/memories.ts';
import { tidyPath } from '../../memories/memory-search.ts';
import { detailOf, newRow, saved } from '../../models/presets.ts';
import { columnsOf } from '../../notes/notes.ts';
import type { Item } from '../import-forms.ts';
import type { RowMover } from '../mover.ts';

const among = (ids: string[]): { where: { id: { in: string[] } } } => ({
  where: { id: { in: ids } },
});
const TIME = { select: { id: true, updatedAt: true } } as const;

export const modelMover: RowMover<Item<'model'>> = {
  states: (ids, tx) => tx.model.findMany(among(ids)),
  detailOf: (model) => detailOf({ ...model, access_grants: model.grants }),
  async write(tx, models, { caller }) {
    for (const { userId = caller.id, grants, createdAt, updatedAt, ...form } of models) {
      const row = { ...newRow(form, { id: userId }), grants, createdAt, updatedAt };
      await tx.model.upsert({ where: { id: form.id }, create: row, update: row });
      await saved(tx, form.id);
    }
  },
};

export const fileMover: RowMover<Item<'file'>> = {
  states: (ids, tx) => tx.file.findMany({ ...among(ids), ...TIME }),
  detailOf: ({ userId, uploadId }) => ({ user_id: userId, upload_id: uploadId }),
  async write(tx, files, { caller }) {
    for (const { uploadId, text, meta, ...file } of files) {
      const { count } = await tx.file.updateMany({
        where: uploadId ? { id: uploadId, userId: caller.id } : { id: file.id },
        data: { ...file, meta: asJson(meta), ...(text !== null && { text, error: null }) },
      });
      if (count === 0) throw new BadRequestException('Its bytes have not been uploaded.');
    }
  },
};

export function knowledgeMover(ingestion: KnowledgeFiles): RowMover<Item<'knowledge'>> {
  return {
    states: (ids, tx) =>
      tx.knowledgeBase.findMany({
        ...among(ids),
        include: { files: { select: { fileId: true }, orderBy: { fileId: 'asc' } } },
      }),
    detailOf: ({ userId, grants, fileIds }) => ({ user_id: userId, grants, file_ids: fileIds }),
    async write(tx, bases, { caller }) {
      for (const { fileIds, userId = caller.id, description = '', ...base } of bases) {
        const row = { ...base, userId, description };
        await tx.knowledgeBase.upsert({ where: { id: base.id }, create: row, update: row });
        await tx.$executeRaw`
          DELETE FROM knowledge_files WHERE knowledge_id = ${base.id} AND file_id <> ALL(${fileIds})`;
        // A file of Penstock's own may have the same id, and must not be published.
        await tx.$executeRaw`
          INSERT INTO knowledge_files (knowledge_id, file_id)
          SELECT ${base.id}, id FROM files JOIN imported USING (id)
          WHERE kind = 'file' AND id = ANY(${fileIds}) ON CONFLICT DO NOTHING`;
      }
    },
    afterwards: () => ingestion.wakeJob(),
  };
}

export const memoryMover: RowMover<Item<'memory'>> = {
  states: (ids, tx) => tx.memory.findMany(among(ids)),
  detailOf: ({ userId }) => ({ user_id: userId }),
  async write(tx, memories) {
    await tx.memory.deleteMany(among(memories.map(({ id }) => id)));
    await tx.memory.createMany({
      data: memories.map(({ type, path, ...memory }) => {
        return { ...memory, type: type ?? 'context', path: tidyPath(path) };
      }),
    });
    for (const owner of new Set(memories.map(({ userId }) => userId))) await requireRoom(tx, owner);
  },
};

const contentOf = ({ title, data, meta }: Item<'note'>): ReturnType<typeof columnsOf> =>
  columnsOf({ title, data: data ?? {}, meta: meta ?? {} });

export const noteMover: RowMover<Item<'note'>> = {
  states: (ids, tx) => tx.note.findMany({ ...among(ids), ...TIME }),
  check: contentOf,
  detailOf: ({ userId, grants }) => ({ user_id: userId, grants }),
  async write(tx, notes) {
    await tx.note.deleteMany(among(notes.map(({ id }) => id)));
    await tx.note.createMany({ data: notes.map((note) => ({ ...note, ...contentOf(note) })) });
  },
};
