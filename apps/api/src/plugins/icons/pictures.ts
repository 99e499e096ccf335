import { lookup } from 'node:dns/promises';
import { isIPv6 } from 'node:net';

import pTimeout from 'p-timeout';
import { type Dispatcher, request } from 'undici';

const MAX_BYTES = 256 * 1024;
const TIMEOUT_MS = 3000;
const PICTURE_TYPE = /^image\/(png|jpeg|gif|webp|avif|svg\+xml|x-icon|vnd\.microsoft\.icon)\b/i;

export interface Picture {
  type: string;
  bytes: Buffer;
}

export function encoded({ type, bytes }: Picture): string {
  return `data:${type};base64,${bytes.toString('base64')}`;
}

export async function decoded(url: string): Promise<Picture | undefined> {
  if (!url.startsWith('data:')) return undefined;
  // For a `data:` URL, `fetch` is the standard decoder, and touches no network.
  const response = await fetch(url).catch(() => undefined);
  return response?.body
    ? pictureIn(response.headers.get('content-type'), response.body)
    : undefined;
}

/** Connects to the very address that it has checked, and follows no redirect. */
export async function downloaded(
  url: string,
  dispatcher: Dispatcher,
  mayReach: (address: string) => boolean,
): Promise<Picture | undefined> {
  const target = new URL(url);
  const { host, hostname } = target;
  const { address } = await pTimeout(lookup(hostname.replace(/^\[|\]$/g, '')), {
    milliseconds: TIMEOUT_MS,
  });
  if (!mayReach(address)) return undefined;
  target.hostname = isIPv6(address) ? `[${address}]` : address;
  const signal = AbortSignal.timeout(TIMEOUT_MS);
  const { statusCode, headers, body } = await request(target, {
    dispatcher,
    signal,
    headers: { host },
  });
  try {
    return statusCode === 200 ? await pictureIn(headers['content-type'], body) : undefined;
  } finally {
    await body.dump();
  }
}

async function pictureIn(
  contentType: unknown,
  body: AsyncIterable<Uint8Array>,
): Promise<Picture | undefined> {
  const type = PICTURE_TYPE.exec(String(contentType))?.[0].toLowerCase();
  if (!type) return undefined;
  const parts: Uint8Array[] = [];
  let size = 0;
  for await (const part of body) {
    if ((size += part.length) > MAX_BYTES) return undefined;
    parts.push(part);
  }
  return { type, bytes: Buffer.concat(parts) };
}
