import { z } from 'zod';

import { sharingFields } from '../access/index.ts';

const id = z.string().min(1).max(512);

export const baseChanges = z.object({
  name: z.string().trim().min(1).max(256).optional(),
  description: z.string().max(10_000).optional(),
  ...sharingFields,
});
export type BaseChanges = z.infer<typeof baseChanges>;

export const newBaseForm = baseChanges.required({ name: true });
export type NewBaseForm = z.infer<typeof newBaseForm>;

export const fileReference = z.object({ file_id: id });
export type FileReference = z.infer<typeof fileReference>;
export const fileReferences = z.array(fileReference).max(1000);

export const removalQuery = z.object({ delete_file: z.stringbool().default(false) });
export type RemovalQuery = z.infer<typeof removalQuery>;

export const searchForm = z.object({
  collection_names: z.array(id).min(1).max(1000),
  query: z.string().trim().min(1).max(10_000),
  k: z.int().min(1).max(50).nullish(),
});
export type SearchForm = z.infer<typeof searchForm>;

/** Empty: no embedding model. */
export const embeddingForm = z.object({ RAG_EMBEDDING_MODEL: z.string().max(512) });
export type EmbeddingForm = z.infer<typeof embeddingForm>;
