import { type Chat, type Database, Prisma } from '@penstock/db';

import { ownedWithin, type Reach } from '../access/index.ts';
import { containing } from '../http/pages.ts';

export interface ChatSearch {
  archived?: boolean;
  pinned?: boolean;
  tag?: string;
  /** Sought in titles and in messages' text, in any letter case. */
  text?: string;
  skip?: number;
  take?: number;
}

export type ChatEntry = Pick<Chat, 'id' | 'title' | 'size' | 'createdAt' | 'updatedAt'>;

/** The latest first. */
export function searchChats(
  { prisma }: Database,
  reach: Reach,
  { archived, pinned, tag, text, skip, take }: ChatSearch,
): Promise<ChatEntry[]> {
  const { userId } = ownedWithin(reach);
  const conditions = [
    Prisma.sql`true`,
    userId !== undefined && Prisma.sql`user_id = ${userId}`,
    archived !== undefined && Prisma.sql`archived = ${archived}`,
    pinned !== undefined && Prisma.sql`pinned = ${pinned}`,
    tag && Prisma.sql`tags && ${tagIds([tag])}::text[]`,
    text && mentions(text),
  ].flatMap((condition) => condition || []);
  return prisma.$queryRaw`
    SELECT id, title, size, created_at AS "createdAt", updated_at AS "updatedAt"
    FROM chats WHERE ${Prisma.join(conditions, ' AND ')}
    ORDER BY updated_at DESC, id LIMIT ${take ?? null} OFFSET ${skip ?? 0}`;
}

export async function tagsOf({ prisma }: Database, owner: { id: string }): Promise<string[]> {
  const rows = await prisma.$queryRaw<{ tag: string }[]>`
    SELECT DISTINCT unnest(tags) AS tag FROM chats WHERE user_id = ${owner.id}`;
  return rows.map(({ tag }) => tag).toSorted();
}

/** Open WebUI files a chat under its tags' names in lower case, with underscores for spaces. */
export function tagIds(names: string[]): string[] {
  const ids = names.map((name) => name.trim().toLowerCase().replace(/\s+/g, '_'));
  return [...new Set(ids)].filter(Boolean);
}

/** OFFSET keeps the planner to one chat at a time. Without it, it reads every user's messages. */
function mentions(text: string): Prisma.Sql {
  const pattern = `%${containing(text).contains}%`;
  return Prisma.sql`(title ILIKE ${pattern} OR EXISTS (
    SELECT FROM chat_messages message WHERE chat_id = chats.id
      AND jsonb_typeof(message.fields->'content') = 'string'
      AND message.fields->>'content' ILIKE ${pattern} OFFSET 0))`;
}
