// What a turn's events do to a message. The API saves by this and the console draws by it, so it
// imports no code: a page should not have to load the protocol's schemas.
import type { JsonObject, PluginEvent } from '@penstock/protocol';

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

/** Whether a reload should show it with the message. The answer's text is saved by other means. */
export function isKept({ type, data }: PluginEvent): boolean {
  return EFFECTS.has(type) && isRecord(data);
}

export function afterEvents(message: JsonObject, kept: PluginEvent[]): JsonObject {
  const edited = structuredClone(message);
  for (const { type, data } of kept) {
    Object.assign(edited, EFFECTS.get(type)!(data as JsonObject, edited));
  }
  return edited;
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
  const at = known.findIndex((one) => isRecord(one) && one.id === item.id);
  return at < 0 ? [...known, item] : known.with(at, { ...(known[at] as JsonObject), ...item });
}

export function isRecord(value: unknown): value is JsonObject {
  return typeof value === 'object' && value !== null && !Array.isArray(value);
}
