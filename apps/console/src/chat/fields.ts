// A message's fields are whatever a plugin, a client or an import put there, so none is trusted to
// have its usual type.
import { isRecord, list } from '@penstock/message-events';

export type Fields = Record<string, unknown>;

export const text = (value: unknown): string => (typeof value === 'string' ? value : '');
export const record = (value: unknown): Fields => (isRecord(value) ? value : {});
export const records = (value: unknown): Fields[] => list(value).filter(isRecord);
export const texts = (value: unknown): string[] => list(value).map(text).filter(Boolean);

/** A message's content is text, or a list of parts. */
export function contentOf({ content }: Fields): string {
  return text(content) || texts(records(content).map((part) => part.text)).join('\n');
}

/** Indented, if it is JSON. */
export function pretty(value: unknown): string {
  try {
    return JSON.stringify(typeof value === 'string' ? JSON.parse(value) : value, null, 2) ?? '';
  } catch {
    return text(value);
  }
}
