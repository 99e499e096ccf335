import { Check, History, X } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import { useNavigate } from 'react-router';

import { http } from '../../api/client.ts';
import { Button } from '../../ui/button.tsx';
import { CheckList } from '../../ui/check-list.tsx';
import { FormDialog } from '../../ui/dialog.tsx';
import { Field, Textarea } from '../../ui/fields.tsx';
import { useIsAdmin, usePlugin } from '../plugins/plugin.ts';
import type { Policy } from '../policy/policy.ts';
import { t } from './texts.ts';
import { askOf, shortHash, type Version } from './version.tsx';

export function Decisions({ version }: { version: Version }): ReactNode {
  const [{ root, id, page }, isAdmin, navigate] = [usePlugin(), useIsAdmin(), useNavigate()];
  const [dialog, setDialog] = useState<'approve' | 'reject' | 'rollBack'>();
  const [granted, setGranted] = useState<string[]>([]);
  const path = `${root}/versions/{version}` as const;
  const params = { path: { id, version: version.id } };
  const asks = Object.entries(version.access.new).map((ask) => ({ id: ask[0], name: askOf(ask) }));

  const decide = {
    approve: (reason: string) => {
      const grant = granted as (keyof Policy)[];
      const body = {
        grant,
        against: version.against?.id ?? null,
        reason: reason.trim() || undefined,
      };
      return http.POST(`${path}/approve`, { params, body });
    },
    reject: (reason: string) => http.POST(`${path}/reject`, { params, body: { reason } }),
    rollBack: async () => {
      const { data: restored } = await http.POST(`${path}/rollback`, { params });
      await navigate(`${page}/versions/${restored!.id}`);
    },
  };

  return (
    <>
      {version.status === 'pending' && isAdmin && (
        <>
          <Button look="danger" icon={X} onClick={() => setDialog('reject')}>
            {t('reject')}
          </Button>
          <Button look="primary" icon={Check} onClick={() => setDialog('approve')}>
            {t('approve')}
          </Button>
        </>
      )}
      {version.status === 'replaced' && (
        <Button icon={History} onClick={() => setDialog('rollBack')}>
          {t('rollBack')}
        </Button>
      )}
      {dialog && (
        <FormDialog<'reason'>
          title={t(`${dialog}One`, { hash: shortHash(version) })}
          description={t(`${dialog}Hint`)}
          submit={t(dialog)}
          look={dialog === 'reject' ? 'danger' : 'primary'}
          onClose={() => setDialog(undefined)}
          onSubmit={({ reason }) => decide[dialog](reason)}
        >
          {dialog === 'approve' && asks.length > 0 && (
            <CheckList
              label={t('grantToo')}
              options={asks}
              chosen={granted}
              onChange={setGranted}
            />
          )}
          {dialog !== 'rollBack' && (
            <Field label={t('reason')}>
              <Textarea name="reason" required={dialog === 'reject'} maxLength={2000} />
            </Field>
          )}
        </FormDialog>
      )}
    </>
  );
}
