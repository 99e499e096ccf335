import { Fault } from '@penstock/protocol';
import { MEGABYTE, type Settings } from '@penstock/settings';

import { requireCompatible } from './compatibility.ts';
import { type Manifest, parseFrontmatter } from './frontmatter.ts';

/** Gives the frontmatter, unless the source is too large or needs a newer Open WebUI. */
export function admitSource(
  source: string,
  { PENSTOCK_MAX_SOURCE_MB: limit }: Pick<Settings, 'PENSTOCK_MAX_SOURCE_MB'>,
): Manifest {
  if (Buffer.byteLength(source) > limit * MEGABYTE) {
    const message = `A plugin's source may be at most ${limit} MB (PENSTOCK_MAX_SOURCE_MB).`;
    throw new Fault('limit_exceeded', message);
  }
  const manifest = parseFrontmatter(source);
  requireCompatible(manifest);
  return manifest;
}
