import { type JsonObject, jsonObject, type PluginEvent } from '@penstock/protocol';

import type { ToolUse } from '../stage.ts';

/** The model reads all of a result. A person is shown this much. */
const MAX_SHOWN_LENGTH = 50_000;

/** Only the platform emits events of these types. */
export function isToolEvent({ type }: PluginEvent): boolean {
  return type === 'tool:call' || type === 'tool:result';
}

export function toolCallEvent(id: string, use: ToolUse): PluginEvent {
  return { type: 'tool:call', data: { id, name: use.name, arguments: use.arguments } };
}

export function toolResultEvent(id: string, content: string, failed: boolean): PluginEvent {
  return { type: 'tool:result', data: { id, content: shortened(content), failed } };
}

export function toolCitation(name: string, result: string): PluginEvent {
  const data = { source: { name }, document: [shortened(result)], metadata: [{ source: name }] };
  return { type: 'source', data: { ...data, tool_result: true } };
}

export function isCitation({ type }: PluginEvent): boolean {
  return type === 'source' || type === 'citation';
}

/** What is left of an event without tools' arguments and results, which outlets do not read. */
export function withoutToolText(event: PluginEvent): PluginEvent | undefined {
  if (isToolEvent(event)) return undefined;
  const cited: JsonObject | undefined = jsonObject.safeParse(event.data).data;
  if (!isCitation(event) || !cited?.tool_result) return event;
  return { ...event, data: { ...cited, document: [''] } };
}

function shortened(text: string): string {
  return text.length > MAX_SHOWN_LENGTH ? `${text.slice(0, MAX_SHOWN_LENGTH)}…` : text;
}
