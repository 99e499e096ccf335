import { BadRequestException, UnsupportedMediaTypeException } from '@nestjs/common';
import { Fault } from '@penstock/protocol';
import type { Settings } from '@penstock/settings';
import type { FastifyInstance, FastifyRequest } from 'fastify';

import { isChatRoute } from './chat-routes.ts';
import { UNSTORABLE_TEXT } from './errors.ts';
import { InvalidInput } from './validation.ts';

/** Drops a leading byte order mark. */
const utf8 = new TextDecoder('utf-8', { fatal: true });

const UPLOAD_ROUTES = new Set(['/api/v1/files', '/api/v1/pipelines/upload']);

/** Uploads aside, a body is JSON, and an empty one counts as none whatever its declared type. */
export function acceptJsonBodies(fastify: FastifyInstance, settings: Settings): void {
  const maxDepth = settings.PENSTOCK_MAX_JSON_DEPTH;

  fastify.removeAllContentTypeParsers();
  fastify.addContentTypeParser(
    '*',
    { parseAs: 'buffer' },
    async (request: FastifyRequest, bytes: Buffer) => {
      if (bytes.length === 0) return undefined;
      if (!/^application\/json\b/i.test(request.headers['content-type'] ?? '')) {
        throw notJson();
      }
      // A chat's text is passed on as it is. What the management routes receive gets stored.
      return parseJsonBody(
        bytes,
        maxDepth,
        isChatRoute(request) ? undefined : refuseUnstorableText,
      );
    },
  );
  // The routes that take uploads read their forms as they arrive.
  fastify.addContentTypeParser('multipart/form-data', (request, _stream, done) => {
    done(UPLOAD_ROUTES.has(request.routeOptions.url ?? '') ? null : notJson());
  });
  fastify.addHook('onRequest', (request, _reply, done) => {
    done(request.url.includes('%00') ? new BadRequestException(UNSTORABLE_TEXT) : undefined);
  });
}

function notJson(): Error {
  return new UnsupportedMediaTypeException('Send JSON, with Content-Type: application/json.');
}

export function parseJsonBody(
  bytes: Buffer,
  maxDepth: number,
  reviver?: (key: string, value: unknown) => unknown,
): unknown {
  if (nestsDeeperThan(maxDepth, bytes)) {
    const message = `JSON may nest at most ${maxDepth} deep (PENSTOCK_MAX_JSON_DEPTH).`;
    throw new Fault('limit_exceeded', message);
  }
  try {
    const text = utf8.decode(bytes);
    // A reviver is slow, and in valid JSON only an escape can spell what this one looks for.
    return JSON.parse(text, reviver && /\\u(0000|d)/i.test(text) ? reviver : undefined);
  } catch (error) {
    if (!(error instanceof SyntaxError || error instanceof TypeError)) throw error;
    throw new InvalidInput(`The body is not valid JSON: ${error.message}`);
  }
}

function refuseUnstorableText(key: string, value: unknown): unknown {
  const texts = typeof value === 'string' ? [key, value] : [key];
  if (texts.some((text) => text.includes('\0') || /\p{Surrogate}/u.test(text))) {
    throw new BadRequestException(`${key.slice(0, 100)}: ${UNSTORABLE_TEXT}`);
  }
  return value;
}

const QUOTE = 0x22;
const BACKSLASH = 0x5c;
const OPEN_ARRAY = 0x5b;
const CLOSE_ARRAY = 0x5d;
const OPEN_OBJECT = 0x7b;
const CLOSE_OBJECT = 0x7d;

/** One pass over the bytes, before anything recursive sees them. */
function nestsDeeperThan(limit: number, json: Buffer): boolean {
  let depth = 0;
  for (let at = 0; at < json.length; at++) {
    const byte = json[at];
    if (byte === QUOTE) at = endOfString(json, at);
    else if (byte === CLOSE_ARRAY || byte === CLOSE_OBJECT) depth--;
    else if ((byte === OPEN_ARRAY || byte === OPEN_OBJECT) && ++depth > limit) return true;
  }
  return false;
}

/** Leaps from quote to quote, since a large body is nearly all text. */
function endOfString(json: Buffer, start: number): number {
  for (let at = json.indexOf(QUOTE, start + 1); at >= 0; at = json.indexOf(QUOTE, at + 1)) {
    let backslashes = 0;
    while (json[at - backslashes - 1] === BACKSLASH) backslashes++;
    if (backslashes % 2 === 0) return at;
  }
  return json.length;
}
