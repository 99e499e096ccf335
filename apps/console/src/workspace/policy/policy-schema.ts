import type { Schema } from '../../schema-form/fields.ts';
import type { Policy } from './policy.ts';
import { t } from './texts.ts';

type Field = Exclude<keyof Policy, 'egress'>;

const oneOf = (...values: Parameters<typeof t>[0][]): Schema => ({
  oneOf: values.map((value) => ({ const: value, title: t(value) })),
});

const FILTER_FIELDS = {
  activation: oneOf('always', 'default_on', 'opt_in'),
  outlet: oneOf('hold', 'after'),
  on_error: oneOf('block', 'skip'),
};
const FIELDS: Record<Exclude<Field, keyof typeof FILTER_FIELDS>, Schema> = {
  timeout_seconds: { type: 'number', minimum: 0 },
  memory_mb: { type: 'integer', minimum: 1 },
  concurrency: { type: 'integer', minimum: 1 },
  pool: { type: 'string' },
  state: oneOf('per_user', 'shared'),
  grants: {
    type: 'array',
    items: oneOf('oauth_token', 'browser_script', 'user_data', 'all_users_data'),
  },
  env: { type: 'object', description: t('envHint') },
};

/** A form for the fields that this policy has, filled with their values. */
export function schemaOf(policy: Partial<Policy>, isFilter: boolean): Schema {
  const fields = Object.entries({ ...(isFilter && FILTER_FIELDS), ...FIELDS }) as [Field, Schema][];
  const filled = fields
    .filter(([name]) => name in policy)
    .map(([name, field]) => [name, { ...field, title: t(name), default: policy[name] }] as const);
  return { properties: Object.fromEntries(filled) };
}
