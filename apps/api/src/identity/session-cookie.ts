import type { IncomingHttpHeaders } from 'node:http';

import { ForbiddenException } from '@nestjs/common';
import { parse, serialize, type SerializeOptions } from 'cookie';
import type { FastifyReply, FastifyRequest } from 'fastify';

export const SESSION_COOKIE = 'penstock_session';

export function cookieOf(headers: IncomingHttpHeaders, name: string): string | undefined {
  return parse(headers.cookie ?? '')[name];
}

/** A `maxAge` of zero removes the cookie. */
export function setCookie(
  reply: FastifyReply,
  name: string,
  value: string,
  options: Pick<SerializeOptions, 'maxAge' | 'path'>,
): void {
  const secure = reply.request.protocol === 'https';
  const attributes = { path: '/', httpOnly: true, sameSite: 'lax', secure, ...options } as const;
  reply.header('set-cookie', serialize(name, value, attributes));
}

/** `SameSite` alone would trust every other port and subdomain. Undefined if nothing tells. */
export function isFromOwnPage({ headers, host }: FastifyRequest): boolean | undefined {
  const site = headers['sec-fetch-site'];
  if (site) return site === 'same-origin' || site === 'none';
  return headers.origin ? URL.parse(headers.origin)?.host === host : undefined;
}

/** A browser adds the cookie to requests that another site's page makes. */
export function refuseForgery(
  request: FastifyRequest,
  onlyReads = request.method === 'GET' || request.method === 'HEAD',
): void {
  const { headers } = request;
  if (headers.authorization || !cookieOf(headers, SESSION_COOKIE)) return;
  if (isFromOwnPage(request) ?? onlyReads) return;
  throw new ForbiddenException("The session cookie counts only in requests from Penstock's pages.");
}
