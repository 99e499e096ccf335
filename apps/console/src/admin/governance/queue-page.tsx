import { ClipboardCheck } from 'lucide-react';
import type { ReactNode } from 'react';

import { api } from '../../api/client.ts';
import { words } from '../../i18n/words.ts';
import { LinkButton } from '../../ui/button.tsx';
import { Tags } from '../../ui/cells.tsx';
import { Named } from '../../ui/named.tsx';
import { Page } from '../../ui/page.tsx';
import { Empty, Loaded } from '../../ui/states.tsx';
import { Table } from '../../ui/table.tsx';
import { Time } from '../../ui/time.tsx';
import { labels } from '../labels.ts';
import { common } from '../parts/texts.ts';
import { addressOf, workspacePath } from './plugins.ts';
import { t } from './texts.ts';

export function Component(): ReactNode {
  return (
    <Page title={labels('queue')} description={t('queueAbout')}>
      <Loaded query={api.useQuery('get', '/api/v1/governance/queue')}>
        {({ items }) => (
          <Table
            label={labels('queue')}
            rows={items}
            rowKey={({ id }) => id}
            empty={
              <Empty icon={ClipboardCheck} title={t('noQueue')}>
                {t('noQueueHint')}
              </Empty>
            }
            columns={[
              {
                title: common('plugin'),
                cell: ({ plugin }) => (
                  <Named
                    name={plugin.name}
                  >{`${plugin.id} · ${t(plugin.is_approved ? 'isUpdate' : 'isNew')}`}</Named>
                ),
              },
              { title: t('author'), minor: true, cell: ({ author }) => addressOf(author) },
              {
                title: t('asks'),
                minor: true,
                cell: ({ access }) => (
                  <Tags
                    tags={Object.entries(access.new).flatMap(([field, value]) =>
                      [value].flat().map((one) => `${field}: ${one as string}`),
                    )}
                  />
                ),
              },
              { title: t('submitted'), cell: (version) => <Time at={version.created_at} /> },
              {
                title: words('actions'),
                kind: 'actions',
                cell: ({ plugin, id }) => (
                  <LinkButton to={`${workspacePath(plugin)}/versions/${id}`}>
                    {t('review')}
                  </LinkButton>
                ),
              },
            ]}
          />
        )}
      </Loaded>
    </Page>
  );
}
