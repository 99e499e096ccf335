import fastifyStatic from '@fastify/static';
import { shippedPath } from '@penstock/settings';
import type { FastifyInstance } from 'fastify';

import { serveFrame } from './frame.ts';

/** The console's own router takes over below these. */
const PAGES = ['/', '/sign-in', '/setup', '/playground'].concat(
  ['c', 'turns', 'account', 'workspace', 'admin'].flatMap((area) => [`/${area}`, `/${area}/*`]),
);

const PAGE_HEADERS = {
  'content-security-policy': [
    "default-src 'none'",
    "script-src 'self'",
    // The editor and the dialogs write style elements. With no outside source, a style can leak nothing.
    "style-src 'self' 'unsafe-inline'",
    "img-src 'self' data: blob:",
    "media-src 'self' data: blob:",
    "font-src 'self'",
    "connect-src 'self'",
    "frame-src 'self'",
    "form-action 'self'",
    "base-uri 'none'",
    "frame-ancestors 'none'",
  ].join('; '),
  'referrer-policy': 'no-referrer',
  'x-content-type-options': 'nosniff',
  'cache-control': 'no-cache',
};

/** The console's files hold no data, so they need no sign-in. */
export async function serveConsole(fastify: FastifyInstance): Promise<void> {
  const root = shippedPath('dist', 'console');
  await fastify.register(fastifyStatic, {
    root: `${root}/assets`,
    prefix: '/assets/',
    preCompressed: true,
    immutable: true,
    maxAge: '1y',
    suppressWarning: true,
  });
  serveFrame(fastify);
  for (const page of PAGES) {
    fastify.get(page, (_request, reply) =>
      reply.headers(PAGE_HEADERS).sendFile('index.html', root, { cacheControl: false }),
    );
  }
}
