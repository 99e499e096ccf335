import type { File } from '@penstock/db';
import { epochSeconds, type JsonObject } from '@penstock/protocol';
import { z } from 'zod';

type ListedFile = Omit<File, 'text'> & Partial<Pick<File, 'text'>>;

export const fileView = z.object({
  id: z.string(),
  user_id: z.string(),
  hash: z.string().nullable(),
  filename: z.string(),
  data: z.object({
    status: z.enum(['completed', 'failed']),
    error: z.string().optional(),
    content: z.string().optional(),
  }),
  meta: z.looseObject({ name: z.string(), content_type: z.string(), size: z.number() }),
  created_at: z.number(),
  updated_at: z.number(),
});
export type FileView = z.infer<typeof fileView>;

/** A file in Open WebUI's shape. */
export function fileRecord(file: ListedFile): FileView {
  const { id, name, hash, size, text, error } = file;
  return {
    id,
    user_id: file.userId,
    hash,
    filename: name,
    data: {
      status: error ? 'failed' : 'completed',
      ...(error && { error }),
      ...(text !== undefined && { content: text ?? '' }),
    },
    meta: { ...(file.meta as JsonObject), name, content_type: file.contentType, size },
    created_at: epochSeconds(file.createdAt),
    updated_at: epochSeconds(file.updatedAt),
  };
}

/** An entry of a message's `files`, or of `__files__`. */
export function attachment(file: ListedFile): JsonObject {
  const { id, name, size, contentType } = file;
  return {
    type: 'file',
    id,
    name,
    size,
    content_type: contentType,
    url: `/api/v1/files/${encodeURIComponent(id)}/content`,
    status: 'uploaded',
    file: fileRecord(file),
  };
}
