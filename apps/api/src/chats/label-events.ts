import type { PluginEvent } from '@penstock/protocol';
import { z } from 'zod';

import type { ChatLabels } from './chats.ts';

const titleData = z.union([z.string(), z.object({ title: z.string() }).transform((o) => o.title)]);
const tagList = z.array(
  z.union([z.string(), z.object({ name: z.string() }).transform(({ name }) => name)]),
);
const tagsData = z.union([tagList, z.object({ tags: tagList }).transform(({ tags }) => tags)]);

/** What an event changes of the chat itself. */
export function labelsIn({ type, data }: PluginEvent): ChatLabels | undefined {
  if (type === 'chat:title') {
    const title = titleData.safeParse(data).data?.trim().slice(0, 1000);
    return title ? { title } : undefined;
  }
  const tags = type === 'chat:tags' ? tagsData.safeParse(data).data : undefined;
  return tags && { tags: tags.slice(0, 100).map((tag) => tag.slice(0, 100)) };
}
