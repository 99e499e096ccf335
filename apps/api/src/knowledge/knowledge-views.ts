import { IngestionStatus } from '@penstock/db';
import type { Hit } from '@penstock/knowledge';
import { epochSeconds, type JsonObject, jsonObject } from '@penstock/protocol';
import { z } from 'zod';

import { may, type Principal, sharingOf, sharingView } from '../access/index.ts';
import { fileRecord } from '../files/index.ts';
import type { Base } from './knowledge-bases.ts';
import type { Entry } from './knowledge-files.ts';

export const baseView = sharingView.extend({
  id: z.string(),
  user_id: z.string(),
  name: z.string(),
  description: z.string(),
  meta: z.null(),
  write_access: z.boolean(),
  file_count: z.int(),
  created_at: z.int(),
  updated_at: z.int(),
});
export type BaseView = z.infer<typeof baseView>;

/** With the other fields of a file. */
export const entryView = z.looseObject({
  id: z.string(),
  filename: z.string(),
  data: z.object({
    status: z.enum(IngestionStatus),
    error: z.string().optional(),
    passages: z.int(),
  }),
  collection: z.object({ id: z.string(), name: z.string() }),
});
export type EntryView = z.infer<typeof entryView>;

export const filledBaseView = baseView.extend({ files: z.array(entryView) });
export type FilledBaseView = z.infer<typeof filledBaseView>;

/** A knowledge base in Open WebUI's shape. */
export function baseRecord(base: Base, reader: Principal): BaseView {
  return {
    id: base.id,
    user_id: base.userId,
    name: base.name,
    description: base.description,
    meta: null,
    ...sharingOf(base.grants),
    write_access: may(reader, 'write', base),
    file_count: base.fileCount,
    created_at: epochSeconds(base.createdAt),
    updated_at: epochSeconds(base.updatedAt),
  };
}

/** A file, with the state of its ingestion as its `data`. */
export function entryRecord({ file, knowledge, status, error, passageCount }: Entry): EntryView {
  const data = { status, ...(error && { error }), passages: passageCount };
  return { ...fileRecord(file), id: file.id, filename: file.name, data, collection: knowledge };
}

export function hitMetadata({ fileId, fileName, knowledgeId, start }: Hit): JsonObject {
  return {
    file_id: fileId,
    name: fileName,
    source: fileName,
    knowledge_id: knowledgeId,
    start_index: start,
  };
}

/** Open WebUI's shape: a list for each query, and there is one query. */
export const searchView = z.object({
  documents: z.array(z.array(z.string())).length(1),
  metadatas: z.array(z.array(jsonObject)).length(1),
  distances: z.array(z.array(z.number())).length(1),
});
export type SearchResult = z.infer<typeof searchView>;

export function searchResult(hits: Hit[]): SearchResult {
  return {
    documents: [hits.map(({ text }) => text)],
    metadatas: [hits.map(hitMetadata)],
    distances: [hits.map(({ score }) => score)],
  };
}
