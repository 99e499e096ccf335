import { Pencil, Plus, Users } from 'lucide-react';
import type { ReactNode } from 'react';

import { type Answer, api, http } from '../../api/client.ts';
import { formatNumber } from '../../i18n/format.ts';
import { words } from '../../i18n/words.ts';
import { ActionMenu, deletion, DialogButton } from '../../ui/dialog-openers.tsx';
import { FormDialog } from '../../ui/dialog.tsx';
import { Field, Input, Textarea } from '../../ui/fields.tsx';
import { Named } from '../../ui/named.tsx';
import { Page } from '../../ui/page.tsx';
import { Empty, Loaded } from '../../ui/states.tsx';
import { Table } from '../../ui/table.tsx';
import { labels } from '../labels.ts';
import { t } from './texts.ts';

type Group = Answer<'get', '/api/v1/groups'>[number];

export function Component(): ReactNode {
  return (
    <Page
      title={labels('groups')}
      description={t('groupsAbout')}
      actions={
        <DialogButton
          look="primary"
          icon={Plus}
          dialog={(onClose) => <GroupDialog onClose={onClose} />}
        >
          {t('addGroup')}
        </DialogButton>
      }
    >
      <Loaded query={api.useQuery('get', '/api/v1/groups')}>
        {(groups) => (
          <Table
            label={labels('groups')}
            rows={groups}
            rowKey={({ id }) => id}
            empty={<Empty icon={Users} title={t('noGroups')} />}
            columns={[
              {
                title: words('name'),
                cell: ({ id, name, description }) => (
                  <Named name={name} to={id}>
                    {description}
                  </Named>
                ),
              },
              {
                title: t('members'),
                kind: 'number',
                cell: (group) => formatNumber(group.member_count),
              },
              {
                title: words('actions'),
                kind: 'actions',
                cell: (group) => (
                  <ActionMenu
                    actions={[
                      {
                        label: words('edit'),
                        icon: Pencil,
                        dialog: (onClose) => <GroupDialog group={group} onClose={onClose} />,
                      },
                      deletion(group.name, t('deleteGroupHint'), () =>
                        http.DELETE('/api/v1/groups/id/{id}/delete', {
                          params: { path: { id: group.id } },
                        }),
                      ),
                    ]}
                  />
                ),
              },
            ]}
          />
        )}
      </Loaded>
    </Page>
  );
}

function GroupDialog({ group, onClose }: { group?: Group; onClose: () => void }): ReactNode {
  const save = (body: Record<'name' | 'description', string>): Promise<unknown> =>
    group
      ? http.POST('/api/v1/groups/id/{id}/update', { params: { path: { id: group.id } }, body })
      : http.POST('/api/v1/groups/create', { body });
  return (
    <FormDialog title={t(group ? 'editGroup' : 'addGroup')} onSubmit={save} onClose={onClose}>
      <Field label={words('name')}>
        <Input name="name" defaultValue={group?.name} required />
      </Field>
      <Field label={words('description')}>
        <Textarea name="description" defaultValue={group?.description} />
      </Field>
    </FormDialog>
  );
}
