import { useMutation, useQuery } from '@tanstack/react-query';
import { Pencil, Plug, Plus, Workflow } from 'lucide-react';
import type { ReactNode } from 'react';
import { useNavigate } from 'react-router';

import { type Answer, api } from '../../api/client.ts';
import { words } from '../../i18n/words.ts';
import { Badge } from '../../ui/badge.tsx';
import { Button } from '../../ui/button.tsx';
import { Health, NOTHING } from '../../ui/cells.tsx';
import { ActionMenu, deletion, DialogButton } from '../../ui/dialog-openers.tsx';
import { Switch } from '../../ui/fields.tsx';
import { Named } from '../../ui/named.tsx';
import { Notice } from '../../ui/notice.tsx';
import { Page } from '../../ui/page.tsx';
import { Empty, Loaded } from '../../ui/states.tsx';
import { Table } from '../../ui/table.tsx';
import { labels } from '../labels.ts';
import { common } from '../parts/texts.ts';
import { ConnectionDialog } from './connection-dialog.tsx';
import {
  connectionsIn,
  connectionsQuery,
  providerOf,
  PROVIDERS,
  saveConnection,
  saveLists,
  type Stored,
} from './connections.ts';
import { t } from './texts.ts';

type Status = Answer<'get', '/openai/config/status'>[number];

const BADGES: Record<Status['state'], ReactNode> = {
  ready: <Badge tone="good">{common('ready')}</Badge>,
  failing: <Badge tone="danger">{common('failing')}</Badge>,
  disabled: <Badge>{common('disabled')}</Badge>,
  unchecked: <Badge>{t('unchecked')}</Badge>,
};

export function Component(): ReactNode {
  const query = useQuery(connectionsQuery);
  return (
    <Page
      title={labels('connections')}
      description={t('about')}
      actions={query.data && <AddButton stored={query.data} />}
    >
      <Loaded query={query}>{(stored) => <Connections stored={stored} />}</Loaded>
    </Page>
  );
}

function AddButton({ stored }: { stored: Stored }): ReactNode {
  const end = connectionsIn(stored).length;
  return (
    <DialogButton
      look="primary"
      icon={Plus}
      dialog={(onClose) => (
        <ConnectionDialog
          onSave={(added) => saveConnection(stored, end, added)}
          onClose={onClose}
        />
      )}
    >
      {t('add')}
    </DialogButton>
  );
}

function Connections({ stored }: { stored: Stored }): ReactNode {
  const statuses = api.useQuery('get', '/openai/config/status').data;
  const pipelinesServers = api.useQuery('get', '/api/v1/pipelines/list').data?.data ?? [];
  const navigate = useNavigate();
  const saving = useMutation({ mutationFn: (save: () => Promise<unknown>) => save() });
  const rows = connectionsIn(stored).map((connection, at) => ({
    connection,
    at,
    status: statuses?.[at],
  }));
  return (
    <>
      {stored.value.ENABLE_OPENAI_API === false && (
        <Notice tone="caution">
          <div className="flex flex-wrap items-center justify-between gap-2">
            {t('allOff')}
            <Button
              className="text-ink"
              onClick={() => saving.mutate(() => saveLists(stored, { ENABLE_OPENAI_API: true }))}
            >
              {t('allOn')}
            </Button>
          </div>
        </Notice>
      )}
      <Table
        label={labels('connections')}
        rows={rows}
        rowKey={({ connection, at }) => `${at} ${connection.url}`}
        empty={
          <Empty icon={Plug} title={t('empty')}>
            {t('emptyHint')}
          </Empty>
        }
        columns={[
          {
            title: common('url'),
            cell: ({ connection }) => (
              <Named name={connection.url}>
                {[PROVIDERS[providerOf(connection)]!.name, connection.config.prefix_id]
                  .filter(Boolean)
                  .join(' · ')}
              </Named>
            ),
          },
          {
            title: common('status'),
            cell: ({ status }) =>
              status ? <Health badge={BADGES[status.state]} error={status.error} /> : NOTHING,
          },
          {
            title: t('models'),
            kind: 'number',
            minor: true,
            cell: ({ status }) =>
              status?.models.length ? (
                <span title={status.models.join('\n')}>{status.models.length}</span>
              ) : (
                NOTHING
              ),
          },
          {
            title: words('actions'),
            kind: 'actions',
            cell: ({ connection, at }) => (
              <div className="flex items-center gap-2">
                <Switch
                  aria-label={common('enableOne', { name: connection.url })}
                  checked={connection.config.enable !== false}
                  disabled={saving.isPending}
                  onCheckedChange={(enable) =>
                    saving.mutate(() =>
                      saveConnection(stored, at, {
                        ...connection,
                        config: { ...connection.config, enable },
                      }),
                    )
                  }
                />
                <ActionMenu
                  actions={[
                    {
                      label: words('edit'),
                      icon: Pencil,
                      dialog: (onClose) => (
                        <ConnectionDialog
                          connection={connection}
                          onSave={(changed) => saveConnection(stored, at, changed)}
                          onClose={onClose}
                        />
                      ),
                    },
                    pipelinesServers.some(({ idx }) => idx === at) && {
                      label: 'Pipelines',
                      icon: Workflow,
                      run: () => navigate(`${at}/pipelines`),
                    },
                    deletion(connection.url, t('deleteHint'), () => saveConnection(stored, at)),
                  ]}
                />
              </div>
            ),
          },
        ]}
      />
    </>
  );
}
