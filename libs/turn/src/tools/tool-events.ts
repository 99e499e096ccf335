import { type JsonObject, jsonObject, type PluginEvent } from '@penstock/protocol';

import type { ToolUse } from '../stage.ts';

/** Only the platform emits events of these types. */
export function isToolEvent({ type }: PluginEvent): boolean {
  return type === 'tool:call' || type === 'tool:result';
}

export function toolCallEvent(id: string, use: ToolUse): PluginEvent {
  return { type: 'tool:call', data: { id, name: use.name, arguments: use.arguments } };
}

export function toolResultEvent(id: string, content: string, failed: boolean): PluginEvent {
  return { type: 'tool:result', data: { id, content, failed } };
}

export function toolCitation(name: string, result: string): PluginEvent {
  const data = { source: { name }, document: [result], metadata: [{ source: name }] };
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
