import { KeyRound } from 'lucide-react';
import type { ReactNode } from 'react';
import { useSearchParams } from 'react-router';

import { api, ApiError, http } from '../api/client.ts';
import { words } from '../i18n/words.ts';
import { LinkButton } from '../ui/button.tsx';
import { Field, Input } from '../ui/fields.tsx';
import { Form } from '../ui/form.tsx';
import { Notice } from '../ui/notice.tsx';
import { Loaded } from '../ui/states.tsx';
import { Entrance } from './entrance.tsx';
import { t } from './texts.ts';

export function Component(): ReactNode {
  const next = ownPath(useSearchParams()[0].get('next') ?? '/');
  return (
    <Entrance title={t('signIn')}>
      <Loaded query={api.useQuery('get', '/api/config')}>
        {({ onboarding, features, oauth }) => (
          <>
            {onboarding && <Notice>{t('needsLink')}</Notice>}
            {oauth.providers.oidc && (
              <LinkButton
                reloadDocument
                icon={KeyRound}
                to={`/oauth/oidc/login?next=${encodeURIComponent(next)}`}
              >
                {t('signOn')}
              </LinkButton>
            )}
            {features.enable_login_form && (
              <Form<'email' | 'password'>
                submit={t('signIn')}
                onSubmit={signIn}
                onDone={() => location.replace(location.origin + next)}
              >
                <Field label={words('email')}>
                  <Input name="email" type="email" autoComplete="username" required />
                </Field>
                <Field label={words('password')}>
                  <Input name="password" type="password" autoComplete="current-password" required />
                </Field>
              </Form>
            )}
          </>
        )}
      </Loaded>
    </Entrance>
  );
}

async function signIn(body: { email: string; password: string }): Promise<void> {
  await http.POST('/api/v1/auths/signin', { body }).catch((error: unknown) => {
    throw error instanceof ApiError && error.status === 400 ? new Error(t('wrong')) : error;
  });
}

function ownPath(wanted: string): string {
  return wanted.startsWith('/') ? wanted : '/';
}
