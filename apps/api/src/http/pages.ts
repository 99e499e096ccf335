import { z } from 'zod';

const PAGE_SIZE = 30;

export interface Window {
  skip?: number;
  take?: number;
}

export interface Page<Item> {
  items: Item[];
  total: number;
}

export function pageOf<Item>(item: z.ZodType<Item>): z.ZodType<Page<Item>> {
  return z.object({ items: z.array(item), total: z.int() });
}

export const pageQuery = z.object({
  page: z.coerce.number().int().min(1).max(1_000_000).optional(),
  query: z.string().max(1000).optional(),
});
export type PageQuery = z.infer<typeof pageQuery>;

export function windowOf({ page = 1 }: PageQuery, size = PAGE_SIZE): Window {
  return { skip: (page - 1) * size, take: size };
}

/** A condition on a text column. Prisma would take `%` and `_` for wildcards. */
export function containing(text = ''): { contains: string; mode: 'insensitive' } {
  return { contains: text.replace(/[%_\\]/g, '\\$&'), mode: 'insensitive' };
}
