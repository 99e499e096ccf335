import { type ReactNode, useState } from 'react';

import { type Form as FormOf, http } from '../api/client.ts';
import { words } from '../i18n/words.ts';
import { type Session, useSession } from '../session/session.ts';
import { Button } from '../ui/button.tsx';
import { CheckList } from '../ui/check-list.tsx';
import { CopyButton } from '../ui/copy-button.tsx';
import { Dialog } from '../ui/dialog.tsx';
import { Field, Input, Select } from '../ui/fields.tsx';
import { Form } from '../ui/form.tsx';
import { t } from './texts.ts';

type Scope = NonNullable<FormOf<'/api/v1/auths/api_keys'>['scopes']>[number];

const DAY_SECONDS = 86_400;
const SCOPES_OF: Partial<Record<Session['role'], Scope[]>> = {
  admin: ['chat', 'manage', 'audit', 'delegate'],
  auditor: ['audit'],
};
const LIFETIMES = {
  ...Object.fromEntries([7, 30, 90, 365].map((count) => [count, t('days', { count })])),
  never: t('endless'),
};

export function NewKeyDialog({ onClose }: { onClose: () => void }): ReactNode {
  const offered = SCOPES_OF[useSession().role] ?? ['chat', 'manage'];
  const [scopes, setScopes] = useState<string[]>([offered[0]!]);
  const [secret, setSecret] = useState<string>();

  const create = async (
    values: Record<'name' | 'days' | 'rate' | 'concurrent', string>,
  ): Promise<void> => {
    if (scopes.length === 0) throw new Error(t('noScope'));
    const days = Number(values.days);
    const { data } = await http.POST('/api/v1/auths/api_keys', {
      body: {
        name: values.name,
        scopes: scopes as Scope[],
        expires_at: days ? Math.floor(Date.now() / 1000) + days * DAY_SECONDS : null,
        turns_per_minute: Number(values.rate) || null,
        concurrent_turns: Number(values.concurrent) || null,
      },
    });
    setSecret(data!.api_key);
  };

  if (secret) {
    return (
      <Dialog key="made" title={t('yourKey')} description={t('copyNow')} onClose={onClose}>
        <div className="flex gap-2">
          <Input aria-label={t('yourKey')} className="font-mono text-xs" value={secret} readOnly />
          <CopyButton text={secret} />
        </div>
      </Dialog>
    );
  }
  return (
    <Dialog title={t('newKey')} onClose={onClose}>
      <Form
        onSubmit={create}
        submit={words('create')}
        buttons={<Button onClick={onClose}>{words('cancel')}</Button>}
      >
        <Field label={words('name')}>
          <Input name="name" required />
        </Field>
        <CheckList
          label={t('scopes')}
          hint={offered.includes('chat') ? t('scopesHint') : undefined}
          options={offered.map((id) => ({ id, name: t(id) }))}
          chosen={scopes}
          onChange={setScopes}
        />
        <Field label={t('expires')}>
          <Select name="days" options={LIFETIMES} defaultValue="90" />
        </Field>
        <div className="grid grid-cols-2 gap-4">
          <Field label={t('perMinute')}>
            <Input name="rate" type="number" min={1} placeholder={t('noLimit')} />
          </Field>
          <Field label={t('concurrent')}>
            <Input name="concurrent" type="number" min={1} placeholder={t('noLimit')} />
          </Field>
        </div>
      </Form>
    </Dialog>
  );
}
