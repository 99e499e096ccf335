import type { ReactNode } from 'react';

import type { Answer } from '../api/client.ts';
import { words } from '../i18n/words.ts';
import { Tags } from '../ui/cells.tsx';
import { DialogButton } from '../ui/dialog-openers.tsx';
import { FormDialog } from '../ui/dialog.tsx';
import { Named } from '../ui/named.tsx';
import { Table } from '../ui/table.tsx';
import { Time } from '../ui/time.tsx';
import { t } from './texts.ts';

/** Someone else's key comes with its owner's address. */
type Key = Answer<'get', '/api/v1/auths/api_keys'>[number] & { email?: string };

interface KeyTableProps {
  keys: Key[];
  empty: ReactNode;
  revoke: (key: Key) => Promise<unknown>;
}

export function KeyTable({ keys, empty, revoke }: KeyTableProps): ReactNode {
  return (
    <Table
      label={words('apiKeys')}
      rows={keys}
      rowKey={({ id }) => id}
      empty={empty}
      columns={[
        {
          title: words('name'),
          cell: ({ name, hint, email }) => (
            <Named name={name}>
              <code>{hint}</code>
              {email && ` · ${email}`}
            </Named>
          ),
        },
        {
          title: t('scopes'),
          minor: true,
          cell: ({ scopes }) => <Tags tags={scopes.map((scope) => t(scope))} />,
        },
        { title: words('created'), minor: true, cell: (key) => <Time at={key.created_at} /> },
        {
          title: t('expires'),
          cell: (key) => <Time at={key.expires_at} otherwise={t('endless')} />,
        },
        {
          title: words('actions'),
          kind: 'actions',
          cell: (key) => (
            <DialogButton
              look="quiet"
              dialog={(onClose) => (
                <FormDialog
                  title={t('revokeOne', { name: key.name })}
                  description={t('revokeHint')}
                  submit={t('revoke')}
                  look="danger"
                  onSubmit={() => revoke(key)}
                  onClose={onClose}
                />
              )}
            >
              {t('revoke')}
            </DialogButton>
          ),
        },
      ]}
    />
  );
}
