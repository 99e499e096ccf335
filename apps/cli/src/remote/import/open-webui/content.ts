import { access, constants, stat } from 'node:fs/promises';
import path from 'node:path';

import type { Grant, Sent } from '@penstock/api/imports';

import { datesOf, fieldsOf, objectIn, type Row, textOf, Unmovable } from './rows.ts';
import type { Principals } from './sharing.ts';

/** Where a file's bytes are. */
export interface Upload {
  path: string;
  name: string;
  type: string;
  /** Whether Open WebUI has extracted it. Its text is kept, since it may come from OCR. */
  hasText: boolean;
}

export async function fileOf(
  row: Row,
  principals: Principals,
  uploads: string | undefined,
): Promise<Sent<'file'> & { upload: Upload }> {
  const userId = principals.owner(row);
  if (!uploads) throw new Unmovable('Give the folder that holds its bytes, as --uploads.');
  const [meta, name] = [objectIn(row, 'meta'), textOf(row['filename'])];
  // The row has the path of another machine, or of a bucket. Only its last part is trusted.
  const stored = path.win32.basename(textOf(row['path'])) || `${String(row['id'])}_${name}`;
  const file = path.join(uploads, path.win32.basename(stored));
  if (!(await isReadable(file).catch(() => false))) {
    throw new Unmovable(`Cannot read ${file}. See --uploads.`);
  }
  const text = textOf(objectIn(row, 'data')['content']) || null;
  const type = textOf(meta['content_type']);
  return {
    ...datesOf(row),
    userId,
    text,
    meta: { data: fieldsOf(meta['data']) },
    upload: { path: file, name: textOf(meta['name']) || name, type, hasText: text !== null },
  };
}

async function isReadable(file: string): Promise<boolean> {
  await access(file, constants.R_OK);
  return (await stat(file)).isFile();
}

export function knowledgeOf(
  row: Row,
  principals: Principals,
  grants: Grant[],
  fileIds: string[],
): Sent<'knowledge'> {
  if (objectIn(row, 'meta')['source'] === 'external') {
    throw new Unmovable('It stands for a store outside Open WebUI.');
  }
  const [name, description] = [textOf(row['name']), textOf(row['description'])];
  const userId = principals.user(row['user_id']);
  return { ...datesOf(row), userId, name, description, grants, fileIds };
}

export function memoryOf(row: Row, principals: Principals): Sent<'memory'> {
  return {
    ...datesOf(row),
    userId: principals.owner(row),
    content: textOf(row['content']),
    // Before memories had types, each was something about its user.
    type: row['type'] === 'context' ? 'context' : 'user',
    path: textOf(row['path']) || null,
  };
}

export function noteOf(row: Row, principals: Principals, grants: Grant[]): Sent<'note'> {
  return {
    ...datesOf(row),
    userId: principals.owner(row),
    title: textOf(row['title']),
    data: objectIn(row, 'data'),
    meta: objectIn(row, 'meta'),
    grants,
  };
}
