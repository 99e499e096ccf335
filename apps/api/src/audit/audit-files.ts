import { pipeline, Readable } from 'node:stream';

import { type AuditItem, RECORD_FIELDS } from '@penstock/audit';
import { stringify } from 'csv-stringify';

const ACTOR_FIELDS = [
  'id',
  'email',
  'role',
  'auth',
  'ip',
  'subject',
  'key_id',
  'delegate.id',
  'delegate.email',
];
const ACTOR_COLUMNS = ACTOR_FIELDS.map((field) => `actor.${field}`);
const COLUMNS = [
  ...RECORD_FIELDS.flatMap((field) => (field === 'actor' ? ACTOR_COLUMNS : field)),
  'sequence',
  'digest',
];

interface Format {
  type: string;
  write: (items: AsyncIterable<AuditItem>) => Readable;
}

export const formats = {
  jsonl: {
    type: 'application/jsonl; charset=utf-8',
    write: (items) => Readable.from(lines(items)),
  },
  csv: { type: 'text/csv; charset=utf-8', write: csv },
} satisfies Record<string, Format>;

async function* lines(items: AsyncIterable<AuditItem>): AsyncGenerator<string> {
  for await (const item of items) yield `${JSON.stringify(item)}\n`;
}

/** A spreadsheet must read a user's `=…` as text, and needs the byte order mark to read UTF-8. */
function csv(items: AsyncIterable<AuditItem>): Readable {
  const options = { header: true, columns: COLUMNS, escape_formulas: true, bom: true };
  return pipeline(
    items,
    stringify({ ...options, record_delimiter: 'windows', quoted_match: /[\r\n]/ }),
    () => {},
  );
}
