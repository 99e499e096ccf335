import type { ReactNode } from 'react';
import { Link } from 'react-router';

import { api } from '../../api/client.ts';
import { Loaded } from '../../ui/states.tsx';
import { Table } from '../../ui/table.tsx';
import { Time } from '../../ui/time.tsx';
import { usePlugin } from '../plugins/plugin.ts';
import { t } from './texts.ts';
import { nameOf, shortHash, StatusBadge } from './version.tsx';

export function Component(): ReactNode {
  const { root, params, name } = usePlugin();
  return (
    <Loaded query={api.useQuery('get', `${root}/versions`, { params })}>
      {({ items }) => (
        <Table
          label={name}
          rows={items}
          rowKey={({ id }) => id}
          empty={null}
          columns={[
            {
              title: t('version'),
              cell: (version) => (
                <Link to={version.id} className="text-accent font-mono hover:underline">
                  {shortHash(version)}
                </Link>
              ),
            },
            { title: t('status'), cell: ({ status }) => <StatusBadge status={status} /> },
            { title: t('author'), minor: true, cell: ({ author }) => nameOf(author) },
            {
              title: t('reason'),
              minor: true,
              cell: ({ decision }) => (
                <span className="text-muted line-clamp-1 wrap-anywhere">{decision?.reason}</span>
              ),
            },
            { title: t('saved'), cell: ({ created_at: at }) => <Time at={at} /> },
          ]}
        />
      )}
    </Loaded>
  );
}
