import { keepPreviousData } from '@tanstack/react-query';
import { KeyRound } from 'lucide-react';
import type { ReactNode } from 'react';

import { KeyTable } from '../../account/key-table.tsx';
import { api, http } from '../../api/client.ts';
import { words } from '../../i18n/words.ts';
import { LinkButton } from '../../ui/button.tsx';
import { Page } from '../../ui/page.tsx';
import { Pager, SearchBox, usePaging } from '../../ui/paging.tsx';
import { Empty, Loaded } from '../../ui/states.tsx';
import { t } from './texts.ts';

export function Component(): ReactNode {
  const query = usePaging();
  const keys = api.useQuery(
    'get',
    '/api/v1/users/api_keys',
    { params: { query } },
    { placeholderData: keepPreviousData },
  );
  return (
    <Page
      title={words('apiKeys')}
      description={t('keysAbout')}
      actions={<LinkButton to="/account">{t('ownKeys')}</LinkButton>}
    >
      <SearchBox />
      <Loaded query={keys}>
        {({ items, total }) => (
          <>
            <KeyTable
              keys={items}
              empty={<Empty icon={KeyRound} title={query.query ? words('noMatch') : t('noKeys')} />}
              revoke={({ user_id: id, id: key }) =>
                http.DELETE('/api/v1/users/{id}/api_keys/{key}', { params: { path: { id, key } } })
              }
            />
            <Pager total={total} />
          </>
        )}
      </Loaded>
    </Page>
  );
}
