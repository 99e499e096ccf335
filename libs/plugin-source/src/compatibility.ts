import { Fault } from '@penstock/protocol';
import { coerce, gt } from 'semver';

import type { Manifest } from './frontmatter.ts';

/** The newest release of Open WebUI whose plugin contract Penstock follows. */
export const COMPATIBILITY_LEVEL = '0.13.3';

/** Authors write `0.5`, `v0.5.0` or `>= 0.5.0`; all name the oldest release that will do. */
export function requireCompatible(manifest: Manifest): void {
  const required = coerce(manifest['required_open_webui_version'], { loose: true });
  if (!required || !gt(required, COMPATIBILITY_LEVEL)) return;
  throw new Fault(
    'invalid_request',
    `The plugin's required_open_webui_version is ${required.version}, ` +
      `and Penstock is compatible up to ${COMPATIBILITY_LEVEL}.`,
  );
}
