import { keepPreviousData } from '@tanstack/react-query';
import { KeyRound, Pencil, Plus, ScrollText, SearchX } from 'lucide-react';
import type { ReactNode } from 'react';
import { useNavigate } from 'react-router';

import { api, http } from '../../api/client.ts';
import { words } from '../../i18n/words.ts';
import { Badge } from '../../ui/badge.tsx';
import { Tags } from '../../ui/cells.tsx';
import { ActionMenu, deletion, DialogButton } from '../../ui/dialog-openers.tsx';
import { Named } from '../../ui/named.tsx';
import { Page } from '../../ui/page.tsx';
import { Pager, SearchBox, usePaging } from '../../ui/paging.tsx';
import { Empty, Loaded } from '../../ui/states.tsx';
import { Table } from '../../ui/table.tsx';
import { Time } from '../../ui/time.tsx';
import type { Tone } from '../../ui/tones.ts';
import { labels } from '../labels.ts';
import { t } from './texts.ts';
import { type User, UserDialog } from './user-dialog.tsx';

const TONES: Partial<Record<User['role'], Tone>> = { admin: 'accent', pending: 'caution' };

export function Component(): ReactNode {
  const query = api.useQuery(
    'get',
    '/api/v1/users',
    { params: { query: usePaging() } },
    { placeholderData: keepPreviousData },
  );
  const groups = api.useQuery('get', '/api/v1/groups').data ?? [];
  const groupsOf = (user: User): string[] =>
    groups.filter(({ id }) => user.group_ids.includes(id)).map(({ name }) => name);
  return (
    <Page
      title={labels('users')}
      description={t('usersAbout')}
      actions={
        <DialogButton
          look="primary"
          icon={Plus}
          dialog={(onClose) => <UserDialog onClose={onClose} />}
        >
          {t('addUser')}
        </DialogButton>
      }
    >
      <SearchBox />
      <Loaded query={query}>
        {({ users, total }) => (
          <>
            <Table
              label={labels('users')}
              rows={users}
              rowKey={({ id }) => id}
              empty={<Empty icon={SearchX} title={words('noMatch')} />}
              columns={[
                {
                  title: words('name'),
                  cell: ({ name, email }) => <Named name={name}>{email}</Named>,
                },
                { title: t('role'), cell: (user) => <Standing user={user} /> },
                {
                  title: labels('groups'),
                  minor: true,
                  cell: (user) => <Tags tags={groupsOf(user)} />,
                },
                {
                  title: words('created'),
                  minor: true,
                  cell: (user) => <Time at={user.created_at} />,
                },
                {
                  title: words('actions'),
                  kind: 'actions',
                  cell: (user) => <UserActions user={user} />,
                },
              ]}
            />
            <Pager total={total} />
          </>
        )}
      </Loaded>
    </Page>
  );
}

function Standing({ user }: { user: User }): ReactNode {
  return (
    <div className="flex flex-wrap gap-1">
      <Badge tone={TONES[user.role]}>{t(user.role)}</Badge>
      {user.oauth && <Badge>SSO</Badge>}
      {!user.is_active && <Badge tone="danger">{t('deactivated')}</Badge>}
    </div>
  );
}

function UserActions({ user }: { user: User }): ReactNode {
  const navigate = useNavigate();
  const email = encodeURIComponent(user.email);
  return (
    <ActionMenu
      actions={[
        {
          label: words('edit'),
          icon: Pencil,
          dialog: (onClose) => <UserDialog user={user} onClose={onClose} />,
        },
        {
          label: words('apiKeys'),
          icon: KeyRound,
          run: () => navigate(`/admin/keys?query=${email}`),
        },
        {
          label: t('activity'),
          icon: ScrollText,
          run: () => navigate(`/admin/audit?email=${email}`),
        },
        deletion(user.name, t('deleteUserHint'), () =>
          http.DELETE('/api/v1/users/{id}', { params: { path: { id: user.id } } }),
        ),
      ]}
    />
  );
}
