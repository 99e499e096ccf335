import { isUtf8 } from 'node:buffer';
import { MIMEType } from 'node:util';

import type { ResultPart } from '@penstock/protocol';

export const BINARY = 'application/octet-stream';

/** Bytes that spell text are text, whatever they are called, so that secrets in them are found. */
export function partOf(bytes: Buffer, contentType: string | undefined, name?: string): ResultPart {
  const type = parsedType(contentType ?? '');
  const mediaType = type?.essence ?? BINARY;
  const isMedia = /^(image|audio|video)\/(?!svg)|^application\/pdf$/.test(mediaType);
  const text = isMedia ? undefined : decoded(bytes, type?.params.get('charset'));
  return text === undefined ? { name, mediaType, base64: bytes.toString('base64') } : { text };
}

function parsedType(contentType: string): MIMEType | undefined {
  try {
    return new MIMEType(contentType);
  } catch {
    return undefined;
  }
}

function decoded(bytes: Buffer, charset?: string | null): string | undefined {
  if (!charset && (!isUtf8(bytes) || bytes.includes(0))) return undefined;
  try {
    return new TextDecoder(charset ?? 'utf8').decode(bytes);
  } catch {
    return decoded(bytes);
  }
}
