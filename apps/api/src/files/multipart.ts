import type { IncomingHttpHeaders } from 'node:http';
import type { Readable } from 'node:stream';

import { Busboy } from '@fastify/busboy';
import { BadRequestException, UnsupportedMediaTypeException } from '@nestjs/common';
import { jsonObject, type JsonObject, parsedJson } from '@penstock/protocol';

import type { NewFile } from './files.ts';

const LIMITS = { files: 1, fields: 10, fieldSize: 64 * 1024, parts: 20 };

export interface Form<Stored> {
  stored: Stored;
  metadata: JsonObject;
  fields: Record<string, string>;
}

/** Streams a form's `file` into `store`. Resolves once the whole form has arrived. */
export async function receiveForm<Stored>(
  { raw, headers }: { raw: Readable; headers: IncomingHttpHeaders },
  store: (file: NewFile) => Promise<Stored>,
): Promise<Form<Stored>> {
  const type = headers['content-type'] ?? '';
  if (!/^multipart\/form-data\s*;.*boundary=./i.test(type)) {
    throw new UnsupportedMediaTypeException('Send the file as multipart/form-data.');
  }
  const parser = new Busboy({ headers: { 'content-type': type }, limits: LIMITS });
  let storing: Promise<Stored> | undefined;
  const given = new Map<string, string>();
  try {
    await new Promise((resolve, reject) => {
      const broken = new BadRequestException('The form is malformed, or was cut short.');
      const cutShort = new AbortController();
      const fail = (): void => (cutShort.abort(), reject(broken));
      parser.on('file', (field, stream, name, _encoding, contentType) => {
        stream.on('error', fail);
        if (field !== 'file') return void stream.resume();
        cutShort.signal.addEventListener('abort', () => stream.destroy(broken));
        (storing = store({ name: name ?? '', contentType, bytes: stream })).catch(reject);
      });
      parser.on('field', (field, value) => void given.set(field, value));
      parser.on('error', fail).on('finish', () => resolve(null));
      raw.on('error', fail).pipe(parser);
    });
  } catch (error) {
    // A client that is still sending would never read the reason if the connection were closed.
    raw.unpipe(parser).resume();
    await storing?.catch(() => {});
    throw error;
  }
  if (!storing) throw new BadRequestException('The form has no `file`.');
  const metadata = jsonObject.safeParse(parsedJson(given.get('metadata') ?? '')).data ?? {};
  return { stored: await storing, metadata, fields: Object.fromEntries(given) };
}
