/** Which passages a search covers: all of some knowledge bases, and some files of others. */
export interface SearchScope {
  knowledgeIds: string[];
  files: { knowledgeId: string; fileId: string }[];
}

export interface Hit {
  knowledgeId: string;
  fileId: string;
  fileName: string;
  start: number;
  text: string;
  /** From 0 to 1. It compares the hits of one search, and nothing else. */
  score: number;
}

/** A scope is a statement's first two parameters. */
export const IN_SCOPE = `(knowledge_id = ANY ($1) OR knowledge_id || file_id = ANY ($2))`;
export const HIT_COLUMNS = `knowledge_id AS "knowledgeId", file_id AS "fileId", start, text,
  (SELECT name FROM files WHERE files.id = file_id) AS "fileName"`;

export function scopeValues({ knowledgeIds, files }: SearchScope): string[][] {
  return [knowledgeIds, files.map(({ knowledgeId, fileId }) => knowledgeId + fileId)];
}
