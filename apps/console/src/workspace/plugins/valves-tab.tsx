import type { ReactNode } from 'react';

import { ValvesForm } from '../../schema-form/valves-form.tsx';
import { Section } from '../../ui/page.tsx';
import { usePlugin } from './plugin.ts';
import { t } from './texts.ts';

export function Component(): ReactNode {
  const { kind, id, write_access: mayWrite, has_user_valves: hasOwn } = usePlugin();
  return (
    <div className="grid grid-cols-1 gap-x-12 gap-y-8 lg:grid-cols-2">
      {mayWrite && (
        <Section title={t('valves')} description={t('valvesHint')}>
          <ValvesForm kind={kind} id={id} />
        </Section>
      )}
      {(hasOwn || !mayWrite) && (
        <Section title={t('ownValves')} description={t('ownValvesHint')}>
          <ValvesForm own kind={kind} id={id} />
        </Section>
      )}
    </div>
  );
}
