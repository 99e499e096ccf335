import { useMutation } from '@tanstack/react-query';
import { ShieldOff, X } from 'lucide-react';
import { type ReactNode, useState } from 'react';

import { type Answer, api } from '../../api/client.ts';
import { Badge } from '../../ui/badge.tsx';
import { Button, IconButton } from '../../ui/button.tsx';
import { Field, Input } from '../../ui/fields.tsx';
import { Form } from '../../ui/form.tsx';
import { Section } from '../../ui/page.tsx';
import { Loaded } from '../../ui/states.tsx';
import { Time } from '../../ui/time.tsx';
import type { Plugin } from '../plugins/plugin.ts';
import { editEgress } from './policy.ts';
import { t } from './texts.ts';

type Overview = Answer<'get', '/api/v1/tools/id/{id}/egress'>;

const LIST = 'divide-y rounded-lg border';

function useOverview({ root, params }: Plugin): {
  data: Overview | undefined;
  error: unknown;
  refetch: () => unknown;
} {
  return api.useQuery('get', `${root}/egress`, { params }, { refetchInterval: 3000, staleTime: 0 });
}

export function Egress({ plugin }: { plugin: Plugin }): ReactNode {
  const [typed, setTyped] = useState('');
  return (
    <Section title={t('egress')} description={t('egressHint')}>
      <Loaded query={useOverview(plugin)}>
        {({ granted, denied, proposed }) => (
          <ul className={LIST}>
            <Denials {...{ plugin, denied }} />
            {granted.length === 0 && (
              <li className="text-muted flex items-center gap-2.5 p-3">
                <ShieldOff className="size-4" />
                {t('noNetwork')}
              </li>
            )}
            {granted.map((host) => (
              <Host key={host} isGranted {...{ plugin, host }}>
                <Badge tone="good">{t('granted')}</Badge>
              </Host>
            ))}
            {proposed
              .filter((host) => !denied.some(({ grant }) => grant === host))
              .map((host) => (
                <Host key={host} {...{ plugin, host }}>
                  {t('proposed')}
                </Host>
              ))}
          </ul>
        )}
      </Loaded>
      <Form
        submit={t('grant')}
        onSubmit={() => editEgress(plugin, (granted) => [...granted, typed.trim()])}
        onDone={() => setTyped('')}
      >
        <Field label={t('host')} hint={t('hostHint')}>
          <Input
            required
            placeholder="api.example.com:443"
            value={typed}
            onChange={({ target }) => setTyped(target.value)}
          />
        </Field>
      </Form>
    </Section>
  );
}

export function DeniedHosts({ plugin }: { plugin: Plugin }): ReactNode {
  const denied = useOverview(plugin).data?.denied ?? [];
  if (denied.length === 0) return null;
  return (
    <ul className={LIST}>
      <Denials {...{ plugin, denied }} />
    </ul>
  );
}

function Denials({ plugin, denied }: { plugin: Plugin; denied: Overview['denied'] }): ReactNode {
  return denied.map(({ grant: host, count, last_time: at }) => (
    <Host key={host} {...{ plugin, host }}>
      <Badge tone="danger">{t('denied', { count })}</Badge> <Time at={at} />
    </Host>
  ));
}

interface HostProps {
  plugin: Plugin;
  host: string;
  isGranted?: boolean;
  children: ReactNode;
}

function Host({ plugin, host, isGranted, children }: HostProps): ReactNode {
  const { mutate, isPending } = useMutation({
    mutationFn: () =>
      editEgress(plugin, (all) => (isGranted ? all.filter((one) => one !== host) : [...all, host])),
  });
  const flip = { busy: isPending, onClick: () => mutate() };
  return (
    <li className="flex items-center gap-2 py-2 pr-2 pl-3">
      <span className="grid grow gap-1">
        <code className="text-[0.8125rem] wrap-anywhere">{host}</code>
        <span className="text-muted text-xs">{children}</span>
      </span>
      {isGranted ? (
        <IconButton icon={X} label={t('revokeOne', { host })} {...flip} />
      ) : (
        <Button aria-label={t('grantOne', { host })} {...flip}>
          {t('grant')}
        </Button>
      )}
    </li>
  );
}
