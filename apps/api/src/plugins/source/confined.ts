import type { JsonObject } from '@penstock/protocol';

import type { Runnable } from '../plugin-catalogue.ts';
import { effectivePolicy } from '../policy/policy.ts';

export const NO_VALVES = { value: {}, seal: null };

/** All that unapproved code has of its plugin's: time and memory. */
export function confined<Plugin extends Omit<Runnable, 'hash' | 'lock'>>(
  plugin: Plugin,
  { valves = {}, userValves = {} }: { valves?: JsonObject; userValves?: JsonObject } = {},
): Plugin {
  const { timeout_seconds, memory_mb } = plugin.policy;
  return {
    ...plugin,
    policy: effectivePolicy({ timeout_seconds, memory_mb }),
    valves: { value: valves, seal: null },
    trial: { userValves },
  };
}
