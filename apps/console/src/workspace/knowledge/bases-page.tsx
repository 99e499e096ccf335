import { keepPreviousData } from '@tanstack/react-query';
import { BookOpen, Plus, Search } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import { useNavigate } from 'react-router';

import { api, http } from '../../api/client.ts';
import { formatNumber } from '../../i18n/format.ts';
import { words } from '../../i18n/words.ts';
import { SharingBadge } from '../../sharing/sharing-badge.tsx';
import { Button } from '../../ui/button.tsx';
import { Named } from '../../ui/named.tsx';
import { Page } from '../../ui/page.tsx';
import { Pager, SearchBox, usePaging } from '../../ui/paging.tsx';
import { Empty, Loaded } from '../../ui/states.tsx';
import { Table } from '../../ui/table.tsx';
import { Time } from '../../ui/time.tsx';
import { labels } from '../labels.ts';
import { BaseDialog } from './base-dialog.tsx';
import { t } from './texts.ts';

export function Component(): ReactNode {
  const navigate = useNavigate();
  const asked = usePaging();
  const [isCreating, setCreating] = useState(false);
  const bases = api.useQuery(
    'get',
    '/api/v1/knowledge',
    { params: { query: asked } },
    { placeholderData: keepPreviousData },
  );
  const none = (
    <Empty icon={BookOpen} title={t('empty')}>
      {t('emptyHint')}
    </Empty>
  );
  return (
    <Page
      title={labels('knowledge')}
      description={t('hint')}
      actions={
        <Button look="primary" icon={Plus} onClick={() => setCreating(true)}>
          {t('new')}
        </Button>
      }
    >
      <div className="grid grid-cols-1 gap-3">
        <SearchBox />
        <Loaded query={bases}>
          {({ items, total }) => (
            <>
              <Table
                label={labels('knowledge')}
                rows={items}
                rowKey={({ id }) => id}
                empty={asked.query ? <Empty icon={Search} title={words('noMatch')} /> : none}
                columns={[
                  {
                    title: words('name'),
                    cell: ({ id, name, description }) => (
                      <Named brief name={name} to={id}>
                        {description}
                      </Named>
                    ),
                  },
                  {
                    title: t('sharing'),
                    minor: true,
                    cell: (one) => <SharingBadge grants={one.access_grants} />,
                  },
                  { title: t('updated'), minor: true, cell: (one) => <Time at={one.updated_at} /> },
                  {
                    title: t('files'),
                    kind: 'number',
                    cell: (one) => formatNumber(one.file_count),
                  },
                ]}
              />
              <Pager total={total} />
            </>
          )}
        </Loaded>
      </div>
      {isCreating && (
        <BaseDialog
          onClose={() => setCreating(false)}
          onSubmit={async (body) =>
            navigate((await http.POST('/api/v1/knowledge/create', { body })).data!.id)
          }
        />
      )}
    </Page>
  );
}
