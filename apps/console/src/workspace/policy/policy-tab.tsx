import type { ReactNode } from 'react';
import { toast } from 'sonner';

import { http } from '../../api/client.ts';
import { words } from '../../i18n/words.ts';
import { SchemaForm } from '../../schema-form/schema-form.tsx';
import { Notice } from '../../ui/notice.tsx';
import { Section } from '../../ui/page.tsx';
import { Loaded } from '../../ui/states.tsx';
import { usePlugin } from '../plugins/plugin.ts';
import { Egress } from './egress.tsx';
import { schemaOf } from './policy-schema.ts';
import { usePolicy } from './policy.ts';
import { t } from './texts.ts';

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
