import { Cpu } from 'lucide-react';
import type { ReactNode } from 'react';

import { type Answer, api } from '../../api/client.ts';
import { formatNumber } from '../../i18n/format.ts';
import { Badge } from '../../ui/badge.tsx';
import { Named } from '../../ui/named.tsx';
import { Notice } from '../../ui/notice.tsx';
import { Page, Section } from '../../ui/page.tsx';
import { Empty, Loaded } from '../../ui/states.tsx';
import { type Column, Table } from '../../ui/table.tsx';
import { labels } from '../labels.ts';
import { common } from '../parts/texts.ts';
import { t } from './texts.ts';

type Worker = Answer<'get', '/api/v1/workers'>[number];

const POLL_MS = 3000;
const BADGES: Record<Worker['state'], ReactNode> = {
  ready: <Badge tone="good">{common('ready')}</Badge>,
  full: <Badge tone="caution">{t('full')}</Badge>,
  leaving: <Badge>{t('leaving')}</Badge>,
};
const COLUMNS: Column<Worker>[] = [
  { title: t('worker'), cell: ({ role, id }) => <Named name={role}>{id}</Named> },
  { title: t('host'), minor: true, cell: ({ host }) => host },
  { title: common('version'), minor: true, cell: ({ version }) => version },
  { title: common('status'), cell: ({ state }) => BADGES[state] },
  { title: t('sessions'), kind: 'number', cell: ({ sessions }) => formatNumber(sessions) },
];

export function Component(): ReactNode {
  const query = api.useQuery('get', '/api/v1/workers', {}, { refetchInterval: POLL_MS });
  return (
    <Page title={labels('workers')} description={t('about')}>
      {query.isRefetchError && <Notice tone="danger">{(query.error as Error).message}</Notice>}
      <Loaded query={query}>
        {(workers) =>
          workers.length === 0 ? (
            <Empty icon={Cpu} title={t('empty')}>
              {t('emptyHint')}
            </Empty>
          ) : (
            [...new Set(workers.map(({ pool }) => pool))].map((pool) => (
              <Section key={pool} title={t('pool', { pool })}>
                <Table
                  label={t('pool', { pool })}
                  rows={workers.filter((worker) => worker.pool === pool)}
                  rowKey={({ id }) => id}
                  columns={COLUMNS}
                  empty={null}
                />
              </Section>
            ))
          )
        }
      </Loaded>
    </Page>
  );
}
