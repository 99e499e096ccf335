import { KeyRound, Plus } from 'lucide-react';
import type { ReactNode } from 'react';
import { toast } from 'sonner';

import { api, http } from '../api/client.ts';
import { words } from '../i18n/words.ts';
import { useSession } from '../session/session.ts';
import { DialogButton } from '../ui/dialog-openers.tsx';
import { FormDialog } from '../ui/dialog.tsx';
import { Field, Input } from '../ui/fields.tsx';
import { Page, Section } from '../ui/page.tsx';
import { Empty, Loaded } from '../ui/states.tsx';
import { KeyTable } from './key-table.tsx';
import { NewKeyDialog } from './new-key-dialog.tsx';
import { t } from './texts.ts';

export function Component(): ReactNode {
  const { name, email } = useSession();
  const keys = api.useQuery('get', '/api/v1/auths/api_keys');
  const hasPasswords = api.useQuery('get', '/api/config').data?.features.enable_login_form;
  return (
    <Page title={name} description={email}>
      {hasPasswords && (
        <Section
          title={words('password')}
          description={t('passwordHint')}
          actions={
            <DialogButton dialog={(onClose) => <PasswordDialog onClose={onClose} />}>
              {t('changePassword')}
            </DialogButton>
          }
        />
      )}
      <Section
        title={words('apiKeys')}
        description={t('keysHint')}
        actions={
          <DialogButton
            look="primary"
            icon={Plus}
            dialog={(onClose) => <NewKeyDialog onClose={onClose} />}
          >
            {t('newKey')}
          </DialogButton>
        }
      >
        <Loaded query={keys}>
          {(own) => (
            <KeyTable
              keys={own}
              empty={<Empty icon={KeyRound} title={t('noKeys')} />}
              revoke={({ id: key }) =>
                http.DELETE('/api/v1/auths/api_keys/{key}', { params: { path: { key } } })
              }
            />
          )}
        </Loaded>
      </Section>
    </Page>
  );
}

async function changePassword({
  password,
  wanted,
  again,
}: Record<'password' | 'wanted' | 'again', string>): Promise<void> {
  if (wanted !== again) throw new Error(t('differ'));
  await http.POST('/api/v1/auths/update/password', { body: { password, new_password: wanted } });
  toast.success(t('changed'));
}

function PasswordDialog({ onClose }: { onClose: () => void }): ReactNode {
  return (
    <FormDialog title={t('changePassword')} onSubmit={changePassword} onClose={onClose}>
      <Field label={t('current')}>
        <Input name="password" type="password" autoComplete="current-password" required />
      </Field>
      <Field label={t('newPassword')}>
        <Input name="wanted" type="password" autoComplete="new-password" required />
      </Field>
      <Field label={t('repeat')}>
        <Input name="again" type="password" autoComplete="new-password" required />
      </Field>
    </FormDialog>
  );
}
