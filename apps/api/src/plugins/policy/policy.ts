import { DEFAULT_POOL, type Description, type Policy, policy } from '@penstock/protocol';
import { egressGrant } from '@penstock/sandbox';
import type { Pools } from '@penstock/settings';
import { z } from 'zod';

/** The fields that an administrator has set. The others follow the defaults. */
export const policyChoices = policy.extend({ egress: z.array(egressGrant) }).partial();
export type PolicyChoices = z.infer<typeof policyChoices>;

export type PolicyForm = { [Field in keyof Policy]?: Policy[Field] | null };

/** Null returns a field to its default. */
export const policyForm: z.ZodType<PolicyForm> = z.strictObject(
  Object.fromEntries(
    Object.entries(policyChoices.shape).map(([name, field]) => [name, field.nullish()]),
  ),
);

export function effectivePolicy(
  choices: PolicyChoices,
  plugin?: Pick<Description, 'type' | 'toggle'>,
  pools?: Pools,
): Policy {
  return {
    timeout_seconds: plugin?.type === 'pipe' ? 300 : 60,
    memory_mb: 512,
    concurrency: 256,
    egress: [],
    env: {},
    grants: [],
    pool: DEFAULT_POOL,
    state: 'per_user',
    activation: plugin?.type === 'filter' && plugin.toggle ? 'default_on' : 'always',
    outlet: 'hold',
    on_error: 'block',
    ...pools?.get(choices.pool ?? DEFAULT_POOL)?.defaults,
    ...choices,
  };
}

/** What the frontmatter asks for, in the author's words. It has no effect. */
export function requestedPolicy(manifest: Record<string, string>): Record<string, string> {
  return Object.fromEntries(
    Object.entries(manifest).filter(([name]) => Object.hasOwn(policy.shape, name)),
  );
}
