import { z } from 'zod';

import { type Window, windowOf } from '../http/pages.ts';
import { chatDocument } from './history.ts';

const PAGE_SIZE = 60;

export const chatForm = z.object({ chat: chatDocument });
export type ChatForm = z.infer<typeof chatForm>;

const time = z
  .number()
  .min(0)
  .max(1e11)
  .transform((seconds) => new Date(seconds * 1000));
export const tagForm = z.object({ name: z.string().trim().min(1).max(100) });
export type TagForm = z.infer<typeof tagForm>;

/** Its entries are those of an export. */
export const importForm = z.object({
  chats: z
    .array(
      chatForm.extend({
        meta: z.object({ tags: z.array(tagForm.shape.name).nullish() }).nullish(),
        pinned: z.boolean().nullish(),
        archived: z.boolean().nullish(),
        created_at: time.nullish(),
        updated_at: time.nullish(),
      }),
    )
    .max(1000),
});
export type ImportForm = z.infer<typeof importForm>;

export const messageForm = z.object({ content: z.string() });
export type MessageForm = z.infer<typeof messageForm>;

export const listQuery = z.object({
  page: z.coerce.number().int().min(1).max(1e6).optional(),
  include_pinned: z.stringbool().default(false),
  text: z.string().max(1000).default(''),
});
export type ListQuery = z.infer<typeof listQuery>;

/** Without a page, everything. */
export function pageIfAsked({ page }: Pick<ListQuery, 'page'>): Window {
  return page ? windowOf({ page }, PAGE_SIZE) : {};
}
