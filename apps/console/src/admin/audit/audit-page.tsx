import { useInfiniteQuery, useMutation } from '@tanstack/react-query';
import { Download, SearchX, ShieldCheck } from 'lucide-react';
import { type ReactNode, useState } from 'react';

import { type Answer, api, http } from '../../api/client.ts';
import { download } from '../../api/download.ts';
import { formatDuration } from '../../i18n/format.ts';
import { words } from '../../i18n/words.ts';
import { useSession } from '../../session/session.ts';
import { OutcomeBadge } from '../../turns/outcome-badge.tsx';
import { Button } from '../../ui/button.tsx';
import { NOTHING } from '../../ui/cells.tsx';
import { Menu, MenuItem } from '../../ui/menu.tsx';
import { Notice } from '../../ui/notice.tsx';
import { Page } from '../../ui/page.tsx';
import { Empty, Loaded } from '../../ui/states.tsx';
import { Table } from '../../ui/table.tsx';
import { Time } from '../../ui/time.tsx';
import { labels } from '../labels.ts';
import { common } from '../parts/texts.ts';
import { type Filter, Filters, useFilter } from './filters.tsx';
import { type AuditRecord, RecordDialog } from './record-dialog.tsx';
import { ReplayButton } from './replay-button.tsx';
import { t } from './texts.ts';

const PAGE_SIZE = 50;

export function Component(): ReactNode {
  const filter = useFilter();
  const isAdmin = useSession().role === 'admin';
  const records = useInfiniteQuery({
    queryKey: ['audit', filter],
    queryFn: async ({ pageParam: cursor, signal }) => {
      const query = { ...(filter as object), cursor, limit: PAGE_SIZE };
      return (await http.GET('/api/v1/audit', { params: { query }, signal })).data!;
    },
    initialPageParam: undefined as string | undefined,
    getNextPageParam: ({ next }) => next,
    // Rows must not move under a reader who returns from another window.
    refetchOnWindowFocus: false,
    gcTime: 0,
  });
  const delivery = api.useQuery('get', '/api/v1/audit/status').data;
  const verifying = useMutation({
    mutationFn: async () => (await http.GET('/api/v1/audit/verify')).data!,
  });
  const actions = (
    <>
      <Button icon={ShieldCheck} busy={verifying.isPending} onClick={() => verifying.mutate()}>
        {t('verify')}
      </Button>
      {isAdmin && <ReplayButton />}
      <ExportMenu filter={filter} />
    </>
  );
  const about = delivery
    ? t('delivery', { sealed: delivery.sealed, exported: delivery.exported })
    : '';

  return (
    <Page wide title={labels('audit')} description={`${t('about')} ${about}`} actions={actions}>
      {verifying.data && <Verdict {...verifying.data} />}
      {delivery?.last_error && (
        <Notice tone="caution">{t('exportFails', { message: delivery.last_error })}</Notice>
      )}
      {delivery?.refused_from && (
        <Notice tone="caution">{t('refused', { from: delivery.refused_from })}</Notice>
      )}
      <Filters onApply={() => void records.refetch()} />
      <Loaded query={records}>
        {({ pages }) => <Records records={pages.flatMap(({ items }) => items)} />}
      </Loaded>
      {records.data && records.error && <Notice tone="danger">{records.error.message}</Notice>}
      {records.hasNextPage && (
        <Button
          className="justify-self-center"
          busy={records.isFetchingNextPage}
          onClick={() => void records.fetchNextPage()}
        >
          {words('more')}
        </Button>
      )}
    </Page>
  );
}

function Verdict({ first, last, breach }: Answer<'get', '/api/v1/audit/verify'>): ReactNode {
  if (breach) return <Notice tone="danger">{t('breach', { message: breach.message })}</Notice>;
  return (
    <Notice tone="good">
      <output>{t('intact', { first, last })}</output>
    </Notice>
  );
}

function ExportMenu({ filter }: { filter: Filter }): ReactNode {
  const save = (format: string): void =>
    download(
      `/api/v1/audit/export?${new URLSearchParams({ ...filter, format })}`,
      `audit.${format}`,
    );
  return (
    <Menu trigger={<Button icon={Download}>{t('export')}</Button>}>
      <MenuItem onSelect={() => save('csv')}>CSV</MenuItem>
      <MenuItem onSelect={() => save('jsonl')}>JSON Lines</MenuItem>
    </Menu>
  );
}

function Records({ records }: { records: AuditRecord[] }): ReactNode {
  const [opened, setOpened] = useState<AuditRecord>();
  return (
    <>
      <Table
        label={labels('audit')}
        rows={records}
        rowKey={({ id }) => id}
        empty={<Empty icon={SearchX} title={words('noMatch')} />}
        columns={[
          { title: t('time'), minor: true, cell: ({ time }) => <Time at={time} exact /> },
          {
            title: t('action'),
            cell: (record) => (
              <div className="grid justify-items-start">
                <button
                  type="button"
                  className="font-medium hover:underline"
                  onClick={() => setOpened(record)}
                >
                  {record.action}
                </button>
                <span className="text-xs sm:hidden">
                  <Time at={record.time} />
                </span>
              </div>
            ),
          },
          {
            title: common('plugin'),
            cell: ({ plugin_id: id, hook }) =>
              id ? (
                <span className="wrap-anywhere">
                  {id} {hook && <span className="text-muted">· {hook}</span>}
                </span>
              ) : (
                NOTHING
              ),
          },
          { title: t('user'), minor: true, cell: ({ actor }) => actor?.email ?? NOTHING },
          { title: t('outcome'), cell: ({ outcome }) => <OutcomeBadge outcome={outcome} /> },
          {
            title: t('duration'),
            kind: 'number',
            minor: true,
            cell: ({ duration_ms: ms }) =>
              ms === null ? (
                NOTHING
              ) : (
                <span className="whitespace-nowrap">{formatDuration(ms)}</span>
              ),
          },
        ]}
      />
      {opened && <RecordDialog record={opened} onClose={() => setOpened(undefined)} />}
    </>
  );
}
