import { ChartColumn, X } from 'lucide-react';
import type { ReactNode } from 'react';
import { Link, useSearchParams } from 'react-router';

import { api } from '../../api/client.ts';
import { FirstConnection } from '../../chat/conversation/first-connection.tsx';
import { formatDuration, formatMoment, formatNumber } from '../../i18n/format.ts';
import { LinkButton } from '../../ui/button.tsx';
import { NOTHING, Rate } from '../../ui/cells.tsx';
import { Select } from '../../ui/fields.tsx';
import { Named } from '../../ui/named.tsx';
import { Notice } from '../../ui/notice.tsx';
import { Page } from '../../ui/page.tsx';
import { Empty, Loaded } from '../../ui/states.tsx';
import { Table } from '../../ui/table.tsx';
import { labels } from '../labels.ts';
import { common } from '../parts/texts.ts';
import { Charts, type Statistics } from './charts.tsx';
import { t } from './texts.ts';

const PERIODS = {
  1: t('hours', { count: 1 }),
  24: t('hours', { count: 24 }),
  168: t('days', { count: 7 }),
  720: t('days', { count: 30 }),
};

export function Component(): ReactNode {
  const [params, setParams] = useSearchParams();
  const hours = Number(params.get('hours')) || 24;
  const plugin = params.get('plugin_id') ?? undefined;
  const query = api.useQuery('get', '/api/v1/audit/statistics', {
    params: { query: { hours, plugin_id: plugin } },
  });
  const choices = (
    <>
      {plugin && (
        <LinkButton icon={X} to={`?hours=${hours}`}>
          {t('all')}
        </LinkButton>
      )}
      <Select
        aria-label={t('period')}
        className="w-auto"
        options={PERIODS}
        value={hours}
        onChange={({ target }) => setParams({ ...Object.fromEntries(params), hours: target.value })}
      />
    </>
  );
  return (
    <Page wide title={plugin ?? labels('overview')} description={t('about')} actions={choices}>
      <FirstConnection />
      <Loaded query={query}>
        {(statistics) => (
          <>
            {statistics.counted_since && (
              <Notice tone="caution">
                {t('cut', { time: formatMoment(new Date(statistics.counted_since)) })}
              </Notice>
            )}
            {statistics.total.calls > 0 && <Charts statistics={statistics} hours={hours} />}
            <ByPlugin statistics={statistics} hours={hours} />
          </>
        )}
      </Loaded>
    </Page>
  );
}

function ByPlugin({ statistics, hours }: { statistics: Statistics; hours: number }): ReactNode {
  const duration = (ms: number | null): ReactNode => (ms === null ? NOTHING : formatDuration(ms));
  const since = statistics.series[0]!.time;
  const records = (count: number, filter: Record<string, string>): ReactNode =>
    count === 0 ? (
      0
    ) : (
      <Link
        to={`/admin/audit?${new URLSearchParams({ ...filter, since })}`}
        title={t('records')}
        className="decoration-edge underline underline-offset-4"
      >
        {formatNumber(count)}
      </Link>
    );
  return (
    <Table
      label={t('all')}
      rows={statistics.plugins}
      rowKey={({ plugin_id: id, action }) => `${action} ${id}`}
      empty={<Empty icon={ChartColumn} title={t('empty')} />}
      columns={[
        {
          title: common('plugin'),
          cell: ({ plugin_id: id, action }) => (
            <Named name={id} to={`?hours=${hours}&plugin_id=${encodeURIComponent(id)}`}>
              {action}
            </Named>
          ),
        },
        {
          title: common('calls'),
          kind: 'number',
          cell: ({ calls, plugin_id, action }) => records(calls, { plugin_id, action }),
        },
        {
          title: t('errors'),
          kind: 'number',
          cell: ({ errors, plugin_id, action }) =>
            records(errors, { plugin_id, action, outcome: 'failure' }),
        },
        {
          title: common('errorRate'),
          kind: 'number',
          minor: true,
          cell: ({ errors, calls }) => <Rate value={errors / calls} />,
        },
        { title: t('median'), kind: 'number', minor: true, cell: (row) => duration(row.p50_ms) },
        { title: t('p95'), kind: 'number', minor: true, cell: (row) => duration(row.p95_ms) },
      ]}
    />
  );
}
