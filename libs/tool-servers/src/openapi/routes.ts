import type { JsonObject } from '@penstock/protocol';

import { listIn, objectIn, type Spec, textIn, Unusable } from './spec.ts';
import { textOf } from './styles.ts';

/** Whether a server, or a proxy before it, could read part of this as a step up or aside. */
export function hasDotSegment(text: string): boolean {
  return /(^|[/\\])\.\.?([/\\;]|$)/.test(
    text.replace(/%(25)*2e/gi, '.').replace(/%(25)*(2f|5c)/gi, '/'),
  );
}

/**
 * An operation's path, from the root of the connection's origin. The host is always the
 * connection's. So is the base path, if its URL has one: else the spec's is taken.
 */
export function routeOf(spec: Spec, url: URL, path: string, ...owners: JsonObject[]): string {
  const own = url.pathname.replace(/\/$/, '');
  const general = spec.isSwagger
    ? [URL.parse(`${url.origin}/${textIn(spec.root.basePath).replace(/^\/+/, '')}`)!]
    : serversOf(spec.root, url);
  const special = owners.map((owner) => serversOf(owner, url)).find(({ length }) => length > 0);
  const isHere = (server: URL): boolean => server.origin === url.origin;
  const usual = general.find(isHere) ?? general[0] ?? url;

  let base = own || basePathOf(usual);
  if (special && !special.some(({ href }) => href === usual.href)) {
    const server = special.find(isHere) ?? special.find(({ origin }) => origin === usual.origin);
    if (!server || !`${basePathOf(server)}/`.startsWith(`${own}/`)) {
      throw new Unusable(
        `It is served by ${special[0]!.href}, which needs a connection of its own.`,
      );
    }
    base = basePathOf(server);
  }
  // Specs tell operations on one path apart by a fragment, which is never sent.
  const route = base + path.replace(/#.*/s, '');
  if (!path.startsWith('/') || hasDotSegment(route.split('?')[0]!) || /[\\\p{Cc}]/u.test(route)) {
    throw new Unusable('Its path leaves the server.');
  }
  return route;
}

function serversOf({ servers }: JsonObject, url: URL): URL[] {
  return listIn(servers).flatMap((server) => {
    const { url: template, variables } = objectIn(server);
    const filled = textIn(template).replace(/\{([^{}]*)\}/g, (_, name: string) =>
      textOf(objectIn(objectIn(variables)[name]).default ?? name),
    );
    return URL.parse(filled, url.origin) ?? [];
  });
}

function basePathOf({ protocol, pathname }: URL): string {
  return /^https?:$/.test(protocol) ? pathname.replace(/\/$/, '') : '';
}
