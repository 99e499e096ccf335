import type { ReactNode } from 'react';
import { useSearchParams } from 'react-router';

import { http } from '../api/client.ts';
import { words } from '../i18n/words.ts';
import { Field, Input } from '../ui/fields.tsx';
import { Form } from '../ui/form.tsx';
import { Entrance } from './entrance.tsx';
import { t } from './texts.ts';

export function Component(): ReactNode {
  const token = useSearchParams()[0].get('token') ?? '';
  return (
    <Entrance title={t('setUp')}>
      <Form<'name' | 'email' | 'password'>
        submit={t('createAdmin')}
        onSubmit={(values) =>
          http.POST('/api/v1/auths/signup', { body: { ...values, setup_token: token } })
        }
        onDone={() => location.replace('/')}
      >
        <Field label={words('name')}>
          <Input name="name" autoComplete="name" required />
        </Field>
        <Field label={words('email')}>
          <Input name="email" type="email" autoComplete="username" required />
        </Field>
        <Field label={words('password')}>
          <Input name="password" type="password" autoComplete="new-password" required />
        </Field>
      </Form>
    </Entrance>
  );
}
