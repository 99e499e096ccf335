import { Plus, Users } from 'lucide-react';
import type { ReactNode } from 'react';
import { useParams } from 'react-router';

import { api, http } from '../../api/client.ts';
import { words } from '../../i18n/words.ts';
import { Button } from '../../ui/button.tsx';
import { DialogButton } from '../../ui/dialog-openers.tsx';
import { FormDialog } from '../../ui/dialog.tsx';
import { Named } from '../../ui/named.tsx';
import { Page } from '../../ui/page.tsx';
import { Empty, Loaded } from '../../ui/states.tsx';
import { Table } from '../../ui/table.tsx';
import { t } from './texts.ts';
import { UserPicker } from './user-picker.tsx';

export function Component(): ReactNode {
  const params = { path: { id: useParams().id! } };
  const group = api.useQuery('get', '/api/v1/groups/id/{id}', { params }).data;
  const members = api.useQuery('post', '/api/v1/groups/id/{id}/users', { params });
  const adding = api.useMutation('post', '/api/v1/groups/id/{id}/users/add');
  const remove = (id: string): Promise<unknown> =>
    http.POST('/api/v1/groups/id/{id}/users/remove', { params, body: { user_ids: [id] } });
  const picker = (
    <UserPicker
      label={t('addMember')}
      trigger={
        <Button look="primary" icon={Plus}>
          {t('addMember')}
        </Button>
      }
      offers={({ group_ids: ids }) => !ids.includes(params.path.id)}
      onChoose={({ id }) => adding.mutate({ params, body: { user_ids: [id] } })}
    />
  );
  return (
    <Page
      title={group?.name ?? t('members')}
      description={group?.description}
      actions={group && picker}
    >
      <Loaded query={members}>
        {(users) => (
          <Table
            label={t('members')}
            rows={users}
            rowKey={({ id }) => id}
            empty={<Empty icon={Users} title={t('noMembers')} />}
            columns={[
              {
                title: words('name'),
                cell: ({ name, email }) => <Named name={name}>{email}</Named>,
              },
              { title: t('role'), minor: true, cell: ({ role }) => t(role) },
              {
                title: words('actions'),
                kind: 'actions',
                cell: ({ id, name }) => (
                  <DialogButton
                    look="quiet"
                    dialog={(onClose) => (
                      <FormDialog
                        title={t('removeOne', { name })}
                        description={t('removeHint')}
                        submit={words('remove')}
                        look="danger"
                        onSubmit={() => remove(id)}
                        onClose={onClose}
                      />
                    )}
                  >
                    {words('remove')}
                  </DialogButton>
                ),
              },
            ]}
          />
        )}
      </Loaded>
    </Page>
  );
}
