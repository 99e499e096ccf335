import type { Hit } from '@penstock/knowledge';
import type { JsonObject } from '@penstock/protocol';

import { may, type Principal, sharingOf } from '../access/index.ts';
import { fileRecord } from '../files/index.ts';
import { epochSeconds } from '../http/time.ts';
import type { Base } from './knowledge-bases.ts';
import type { Entry } from './knowledge-files.ts';

/** A knowledge base in Open WebUI's shape. */
export function baseRecord(base: Base, reader: Principal): JsonObject {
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
export function entryRecord({ file, knowledge, status, error, passageCount }: Entry): JsonObject {
  const data = { status, ...(error && { error }), passages: passageCount };
  return { ...fileRecord(file), data, collection: knowledge };
}

export function hitMetadata({ fileId, fileName, knowledgeId, start }: Hit): JsonObject {
  return { file_id: fileId, name: fileName, source: fileName, knowledge_id: knowledgeId, start_index: start };
}

/** Open WebUI's shape: a list for each query, and there is one query. */
export interface SearchResult {
  documents: [string[]];
  metadatas: [JsonObject[]];
  distances: [number[]];
}

export function searchResult(hits: Hit[]): SearchResult {
  return {
    documents: [hits.map(({ text }) => text)],
    metadatas: [hits.map(hitMetadata)],
    distances: [hits.map(({ score }) => score)],
  };
}
