import { grantsIn, withoutDocumentation } from '@penstock/plugin-source';
import { isObject } from '@penstock/protocol';
import { egressGrant } from '@penstock/sandbox';

import type { InstalledPlugin } from '../installed-plugin.ts';
import { ValveSchema } from '../valves/valve-schema.ts';

export interface Configured extends Pick<InstalledPlugin, 'valves' | 'manifest' | 'policy'> {
  description: Pick<InstalledPlugin['description'], 'valves'>;
}

/** Grants for the hosts that a plugin's source and valves name. Proposing one grants nothing. */
export function proposedGrants(
  { valves, description, manifest, policy }: Configured,
  source: string,
): string[] {
  const overridden = new ValveSchema(description.valves).overriddenDefaults(valves.value);
  const unused = new Set(textsIn(overridden).flatMap(grantsIn));
  const grants = [
    ...(manifest['egress'] ?? '').split(/[\s,]+/),
    ...grantsIn(withoutDocumentation(source)).filter((grant) => !unused.has(grant)),
    ...textsIn([valves.value, policy.env]).flatMap(grantsIn),
  ];
  return [...new Set(grants)].filter(
    (grant) => egressGrant.safeParse(grant).success && !policy.egress.includes(grant),
  );
}

function textsIn(value: unknown): string[] {
  if (typeof value === 'string') return [value];
  return Array.isArray(value) || isObject(value) ? Object.values(value).flatMap(textsIn) : [];
}
