import type { ReactNode } from 'react';
import { toast } from 'sonner';

import { http } from '../../api/client.ts';
import { words } from '../../i18n/words.ts';
import type { Schema } from '../../schema-form/fields.ts';
import { SchemaForm } from '../../schema-form/schema-form.tsx';
import { Notice } from '../../ui/notice.tsx';
import { Section } from '../../ui/page.tsx';
import { Loaded } from '../../ui/states.tsx';
import { usePlugin } from '../plugins/plugin.ts';
import { Egress } from './egress.tsx';
import { type Policy, usePolicy } from './policy.ts';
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

function schemaOf(policy: Policy, isFilter: boolean): Schema {
  const fields = Object.entries({ ...(isFilter && FILTER_FIELDS), ...FIELDS }) as [Field, Schema][];
  const filled = fields.map(
    ([name, field]) => [name, { ...field, title: t(name), default: policy[name] }] as const,
  );
  return { properties: Object.fromEntries(filled) };
}

export function Component(): ReactNode {
  const plugin = usePlugin();
  const { root, params } = plugin;
  const requested = Object.entries(plugin.requested_policy).map((pair) => pair.join(': '));
  return (
    <div className="grid grid-cols-1 gap-x-12 gap-y-8 lg:grid-cols-2">
      <Egress plugin={plugin} />
      <Section title={t('limits')} description={t('limitsHint')}>
        {requested.length > 0 && (
          <Notice>
            {t('requested')}
            <code className="text-ink mt-1 block text-xs">{requested.join('\n')}</code>
          </Notice>
        )}
        <Loaded query={usePolicy(plugin)}>
          {({ value, headers }) => (
            <SchemaForm
              key={JSON.stringify({ ...value, egress: null })}
              schema={schemaOf(value, plugin.type === 'filter')}
              onSubmit={async (_, body) => {
                await http.POST(`${root}/policy`, { params, headers, body });
                toast.success(words('saved'));
              }}
            />
          )}
        </Loaded>
      </Section>
    </div>
  );
}
