import type { PluginEvent } from '@penstock/protocol';
import { z } from 'zod';

export interface TextEdit {
  kind: 'append' | 'replace';
  text: string;
}

const KINDS = new Map<string, TextEdit['kind']>([
  ['message', 'append'],
  ['chat:message:delta', 'append'],
  ['replace', 'replace'],
  ['chat:message', 'replace'],
  ['chat:completion', 'replace'],
]);

const withContent = z.object({ content: z.string() });
const withDelta = z.object({ choices: z.tuple([z.object({ delta: withContent })], z.unknown()) });

/** Whether an event is about the answer's text, which must pass the filters like any other. */
export function concernsText({ type }: PluginEvent): boolean {
  return KINDS.has(type);
}

export function editIn({ type, data }: PluginEvent): TextEdit | undefined {
  const whole = withContent.safeParse(data).data?.content;
  if (whole !== undefined) return { kind: KINDS.get(type)!, text: whole };
  const added = withDelta.safeParse(data).data?.choices[0].delta.content;
  return added === undefined ? undefined : { kind: 'append', text: added };
}
