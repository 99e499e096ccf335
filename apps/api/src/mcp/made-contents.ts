import { buffer } from 'node:stream/consumers';

import { MEGABYTE, type Settings } from '@penstock/settings';

import { attachment, type Files } from '../files/index.ts';
import type { CallTurn } from './call-turn.ts';

export interface Content {
  mimeType: string;
  /** In base64. */
  data: string;
}

/**
 * The files that a call made, by their addresses, as far as they fit in one result. A client could
 * seldom follow a link: downloading takes a scope that its key does not need.
 */
export async function madeContents(
  { userId, fileIds }: CallTurn,
  files: Files,
  settings: Pick<Settings, 'PENSTOCK_MAX_OUTPUT_MB'>,
): Promise<Map<unknown, Content>> {
  const contents = new Map<unknown, Content>();
  if (fileIds.size === 0) return contents;
  let room = settings.PENSTOCK_MAX_OUTPUT_MB * MEGABYTE;
  for (const file of await files.list({ id: userId }, [...fileIds])) {
    if (file.size > room) continue;
    room -= file.size;
    const data = (await buffer(files.bytes(file))).toString('base64');
    contents.set(attachment(file).url, { mimeType: file.contentType, data });
  }
  return contents;
}
