import { type ReactNode, useState } from 'react';

import { type Answer, http } from '../../api/client.ts';
import { words } from '../../i18n/words.ts';
import { FormDialog } from '../../ui/dialog.tsx';
import { Checkbox, Field, Input, Select } from '../../ui/fields.tsx';
import { t } from './texts.ts';

export type User = Answer<'get', '/api/v1/users'>['users'][number];

const ROLES: User['role'][] = ['user', 'author', 'auditor', 'admin', 'pending'];

export function UserDialog({ user, onClose }: { user?: User; onClose: () => void }): ReactNode {
  const [role, setRole] = useState(user?.role ?? 'user');
  const save = ({
    active,
    ...values
  }: Record<'name' | 'email' | 'password' | 'active', string>): Promise<unknown> =>
    user
      ? http.POST('/api/v1/users/{id}/update', {
          params: { path: { id: user.id } },
          body: { ...values, role, is_active: Boolean(active) },
        })
      : http.POST('/api/v1/auths/add', { body: { ...values, role } });
  return (
    <FormDialog title={t(user ? 'editUser' : 'addUser')} onSubmit={save} onClose={onClose}>
      <Field label={words('name')}>
        <Input name="name" autoComplete="off" defaultValue={user?.name} required />
      </Field>
      <Field label={words('email')}>
        <Input
          name="email"
          inputMode="email"
          autoComplete="off"
          defaultValue={user?.email}
          required
        />
      </Field>
      <Field label={words('password')} hint={user && t('passwordHint')}>
        <Input name="password" type="password" autoComplete="new-password" required={!user} />
      </Field>
      <Field label={t('role')} hint={t(`${role}Hint`)}>
        <Select
          options={Object.fromEntries(ROLES.map((one) => [one, t(one)]))}
          value={role}
          onChange={({ target }) => setRole(target.value as User['role'])}
        />
      </Field>
      {user && (
        <Field inline label={t('active')} hint={t('activeHint')}>
          <Checkbox name="active" defaultChecked={user.is_active} />
        </Field>
      )}
    </FormDialog>
  );
}
