import { keepPreviousData, useMutation } from '@tanstack/react-query';
import { FileText, RefreshCw, Search } from 'lucide-react';
import type { ReactNode } from 'react';
import { toast } from 'sonner';

import { type Answer, api, http } from '../../api/client.ts';
import { upload } from '../../api/upload.ts';
import { formatNumber } from '../../i18n/format.ts';
import { words } from '../../i18n/words.ts';
import { Badge } from '../../ui/badge.tsx';
import { ActionMenu, deletion } from '../../ui/dialog-openers.tsx';
import { Section } from '../../ui/page.tsx';
import { Pager, SearchBox, usePaging } from '../../ui/paging.tsx';
import { Empty, Loaded } from '../../ui/states.tsx';
import { type Column, Table } from '../../ui/table.tsx';
import { UploadButton } from '../../ui/upload-button.tsx';
import { t } from './texts.ts';

type Entry = Answer<'get', '/api/v1/knowledge/{id}/files'>['items'][number];

const TONES = { pending: 'caution', completed: 'good', failed: 'danger' } as const;

export function BaseFiles({ id, mayWrite }: { id: string; mayWrite: boolean }): ReactNode {
  const asked = usePaging();
  const params = { path: { id } };
  const files = api.useQuery(
    'get',
    '/api/v1/knowledge/{id}/files',
    { params: { ...params, query: asked } },
    {
      placeholderData: keepPreviousData,
      refetchInterval: ({ state }) =>
        state.data?.items.some(({ data }) => data.status === 'pending') ? 1500 : false,
    },
  );
  const change = (how: 'add' | 'update' | 'remove', file: { id: string }): Promise<unknown> =>
    http.POST(`/api/v1/knowledge/{id}/file/${how}`, { params, body: { file_id: file.id } });
  const again = useMutation({ mutationFn: (file: Entry) => change('update', file) });
  const adding = useMutation({
    mutationFn: async (chosen: File[]) => {
      for (const file of chosen) {
        await upload(file)
          .then((stored) => change('add', stored))
          .catch((error: Error) => toast.error(file.name, { description: error.message }));
      }
    },
  });

  const columns: Column<Entry>[] = [
    {
      title: words('name'),
      cell: ({ id: file, filename, data }) => (
        <div className="grid justify-items-start wrap-anywhere">
          <a
            download
            href={`/api/v1/files/${encodeURIComponent(file)}/content`}
            className="font-medium hover:underline"
          >
            {filename}
          </a>
          {data.error && <span className="text-danger text-xs">{data.error}</span>}
        </div>
      ),
    },
    {
      title: t('status'),
      cell: ({ data }) => <Badge tone={TONES[data.status]}>{t(data.status)}</Badge>,
    },
    {
      title: t('passages'),
      kind: 'number',
      minor: true,
      cell: ({ data }) => formatNumber(data.passages),
    },
    {
      title: words('actions'),
      kind: 'actions',
      cell: (file) =>
        mayWrite && (
          <ActionMenu
            actions={[
              { label: t('again'), icon: RefreshCw, run: () => again.mutate(file) },
              deletion(file.filename, t('removeHint'), () => change('remove', file), {
                label: words('remove'),
                title: t('removeOne', { name: file.filename }),
              }),
            ]}
          />
        ),
    },
  ];
  const none = (
    <Empty icon={FileText} title={t('noFiles')}>
      {t('noFilesHint')}
    </Empty>
  );

  return (
    <Section title={t('files')}>
      <div className="flex justify-between gap-2">
        <SearchBox />
        {mayWrite && (
          <UploadButton busy={adding.isPending} onChoose={adding.mutate}>
            {t('addFiles')}
          </UploadButton>
        )}
      </div>
      <Loaded query={files}>
        {({ items, total }) => (
          <>
            <Table
              label={t('files')}
              rows={items}
              rowKey={(file) => file.id}
              columns={columns}
              empty={asked.query ? <Empty icon={Search} title={words('noMatch')} /> : none}
            />
            <Pager total={total} />
          </>
        )}
      </Loaded>
    </Section>
  );
}
