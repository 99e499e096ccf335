import { isObject, type JsonObject, type PluginEvent } from '@penstock/protocol';
import { z } from 'zod';

import type { ChatLabels } from './chats.ts';

/** The fields of a message that an event changes, given those that it has. */
type Effect = (data: JsonObject, message: JsonObject) => JsonObject | undefined;

const addFiles: Effect = ({ files }, message) => ({
  files: [...list(files), ...list(message.files)],
});
const addEmbeds: Effect = ({ embeds, replace }, message) => ({
  embeds: [...list(embeds), ...(replace ? [] : list(message.embeds))],
});
const addSource: Effect = (data, message) =>
  data.type === 'code_execution'
    ? { code_executions: upserted(message.code_executions, data) }
    : { sources: appended(message.sources, data) };

const EFFECTS = new Map<string, Effect>([
  ['status', (data, message) => ({ statusHistory: appended(message.statusHistory, data) })],
  ['files', addFiles],
  ['chat:message:files', addFiles],
  ['embeds', addEmbeds],
  ['chat:message:embeds', addEmbeds],
  ['source', addSource],
  ['citation', addSource],
  ['chat:message:error', ({ error }) => ({ error })],
  ['chat:message:follow_ups', (data) => ({ followUps: list(data.follow_ups) })],
  ['chat:message:favorite', ({ favorite }) => ({ favorite: Boolean(favorite) })],
  ['chat:message:tasks', ({ tasks }) => ({ tasks: list(tasks) })],
  ['tool:call', (data, message) => ({ toolUses: upserted(message.toolUses, data) })],
  ['tool:result', (data, message) => ({ toolUses: upserted(message.toolUses, data) })],
]);

const titleData = z.union([z.string(), z.object({ title: z.string() }).transform((o) => o.title)]);
const tagList = z.array(
  z.union([z.string(), z.object({ name: z.string() }).transform(({ name }) => name)]),
);
const tagsData = z.union([tagList, z.object({ tags: tagList }).transform(({ tags }) => tags)]);

/** Whether a reload should show it with the message. The answer's text is saved by other means. */
export function isKept({ type, data }: PluginEvent): boolean {
  return EFFECTS.has(type) && isObject(data);
}

export function afterEvents(message: JsonObject, kept: PluginEvent[]): JsonObject {
  const edited = structuredClone(message);
  for (const { type, data } of kept) {
    Object.assign(edited, EFFECTS.get(type)!(data as JsonObject, edited));
  }
  return edited;
}

/** What an event changes of the chat itself. */
export function labelsIn({ type, data }: PluginEvent): ChatLabels | undefined {
  if (type === 'chat:title') {
    const title = titleData.safeParse(data).data?.trim().slice(0, 1000);
    return title ? { title } : undefined;
  }
  const tags = type === 'chat:tags' ? tagsData.safeParse(data).data : undefined;
  return tags && { tags: tags.slice(0, 100).map((tag) => tag.slice(0, 100)) };
}

export function list(value: unknown): unknown[] {
  return Array.isArray(value) ? value : [];
}

/** In place, since there can be many thousands. */
function appended(items: unknown, item: JsonObject): unknown[] {
  const known = list(items);
  known.push(item);
  return known;
}

function upserted(items: unknown, item: JsonObject): unknown[] {
  const known = list(items);
  const at = known.findIndex((one) => isObject(one) && one.id === item.id);
  return at < 0 ? [...known, item] : known.with(at, { ...(known[at] as JsonObject), ...item });
}
