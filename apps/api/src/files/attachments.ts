import { Inject, Injectable } from '@nestjs/common';
import { Fault, type JsonObject } from '@penstock/protocol';
import { MEGABYTE, SETTINGS, type Settings } from '@penstock/settings';
import type { AttachedText } from '@penstock/turn';
import { z } from 'zod';

import type { Principal } from '../access/index.ts';
import { attachment } from './file-views.ts';
import { Files, NoSuchFile } from './files.ts';
import { Images, inlineImage } from './images.ts';

const MAX_FILES = 100;

export interface Attachment {
  /** What plugins find in `__files__`. */
  entry: JsonObject;
  /** What the model reads. An image has none: it is shown. */
  content?: AttachedText;
}

const named = z.object({ id: z.string(), type: z.enum(['file', 'image']).optional() });
const reference = z.union([named, z.object({ file: named }).transform(({ file }) => file)]);
/** An entry that names a knowledge base or a note. Tools search it, and check access as they do. */
const searchable = z.object({ type: z.enum(['collection', 'note']), id: z.string().max(512) });
const notAnUpload = z.union([inlineImage, searchable]);

export function searchablesIn(entries: unknown[]): z.infer<typeof searchable>[] {
  const found = entries.flatMap((entry) => searchable.safeParse(entry).data ?? []);
  return [...new Map(found.map((one) => [one.id, one])).values()];
}

export function fileIdOf(entry: unknown): string | undefined {
  return reference.safeParse(entry).data?.id;
}

/** Turns a request's `files` into what is stored. Of what it says of a file, only the id is read. */
@Injectable()
export class Attachments {
  constructor(
    private readonly files: Files,
    readonly images: Images,
    @Inject(SETTINGS) private readonly settings: Settings,
  ) {}

  async resolve(owner: Principal, entries: unknown[]): Promise<Attachment[]> {
    if (entries.length > MAX_FILES) {
      throw new Fault('limit_exceeded', `A request may have at most ${MAX_FILES} files.`);
    }
    const attachments: Attachment[] = [];
    const ids = new Set<string>();
    for (const entry of entries) {
      const [other, id] = [notAnUpload.safeParse(entry).data, fileIdOf(entry)];
      if (other) attachments.push({ entry: other });
      else if (id !== undefined) ids.add(id);
      else throw new Fault('invalid_request', 'Each of `files` needs the `id` of an upload.');
    }

    const limit = this.settings.PENSTOCK_MAX_REQUEST_MB;
    let size = 0;
    for (const id of ids) {
      const file = (await this.files.find(owner, id)) ?? (await this.files.findShared(owner, id));
      if (!file) throw new Fault('forbidden', new NoSuchFile(id).message, { status: 404 });
      const text = file.text ?? (file.error && `This file could not be read. ${file.error}`);
      size += Buffer.byteLength(text ?? '');
      if (size > limit * MEGABYTE) {
        const message = `The files' text may be at most ${limit} MB (PENSTOCK_MAX_REQUEST_MB).`;
        throw new Fault('limit_exceeded', message);
      }
      const content = text === null ? undefined : { id, name: file.name, text };
      attachments.push({ entry: attachment(file), content });
    }
    return attachments;
  }
}
