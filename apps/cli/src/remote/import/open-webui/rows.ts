import { isObject, type JsonObject, parsedJson } from '@penstock/protocol';

/** Of a table or of an export file. Its columns differ between releases. */
export type Row = Record<string, unknown>;

export interface Rows<Source extends Row = Row> {
  rows: AsyncIterable<Source> | Iterable<Source>;
  count?: number;
}

/** Tells the operator of something in a row that does not come across as it was. */
export type Note = (text: string) => void;

/** Why a row cannot be moved. */
export class Unmovable extends Error {}

export function rowsOf<Source extends Row>(rows: Source[]): Rows<Source> {
  return { rows, count: rows.length };
}

/** JSON is stored as text, and in some releases encoded twice. Undefined if it is damaged. */
export function decoded(value: unknown): unknown {
  if (typeof value !== 'string') return value ?? null;
  const once = parsedJson(value);
  return typeof once === 'string' ? (parsedJson(once) ?? once) : once;
}

export function objectIn(row: Row, column: string): JsonObject {
  const value = decoded(row[column] || null) as unknown;
  if (value === null || isObject(value)) return value ?? {};
  throw new Unmovable(`Its "${column}" is not a JSON object.`);
}

export const fieldsOf = (value: unknown): JsonObject => (isObject(value) ? value : {});
export const listOf = (value: unknown): unknown[] => (Array.isArray(value) ? value : []);
export const textOf = (value: unknown): string => (typeof value === 'string' ? value : '');

/** The texts in one of a JSON column's lists. */
export function textsIn(column: unknown, name: string): string[] {
  return listOf(fieldsOf(decoded(column))[name])
    .map(textOf)
    .filter(Boolean);
}

export function datesOf(row: Row): { id: string; createdAt: string; updatedAt: string } {
  const createdAt = timeOf(row['created_at']);
  const updatedAt = row['updated_at'] ? timeOf(row['updated_at']) : createdAt;
  return { id: String(row['id']), createdAt, updatedAt };
}

/** Most times are in seconds, but those of notes are in nanoseconds and of imported chats in anything. */
function timeOf(value: unknown): string {
  let seconds = Number(textOf(value) || (typeof value === 'number' ? value : 0));
  if (!Number.isFinite(seconds) || seconds < 0) seconds = 0;
  while (seconds > 1e11) seconds /= 1000;
  return new Date(seconds * 1000).toISOString();
}
