import { type PackedOutput, type PluginEvent, type Policy, unpack } from '@penstock/protocol';
import { isToolEvent, type Listener } from '@penstock/turn';

interface Author {
  binding: { policy: Pick<Policy, 'grants'> };
}

/** Code on another server, which may emit events and has no grants. */
export const OUTSIDER: Author = { binding: { policy: { grants: [] } } };

const ABOUT_FILTERS = new Set(['filter:changes', 'filter:held']);

/** The event as its audience may have it, if they may. A plugin cannot forge the platform's own. */
export function vetted(
  author: Author | undefined,
  { type, data }: PluginEvent,
): PluginEvent | undefined {
  const grants = author?.binding.policy.grants;
  if (!grants || (type === 'execute' && !grants.includes('browser_script'))) return undefined;
  return isToolEvent({ type }) || ABOUT_FILTERS.has(type) ? undefined : { type, data };
}

export function vetting(
  author: Author | undefined,
  listener: Listener,
): (output: PackedOutput) => Promise<void> | void {
  return (output) => {
    if ('chunks' in output) return listener({ chunks: output.chunks.map(unpack) });
    const event = vetted(author, output.event);
    return event && listener({ event });
  };
}
