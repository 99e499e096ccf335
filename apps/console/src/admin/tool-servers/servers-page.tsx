import { useMutation, useQuery } from '@tanstack/react-query';
import { Pencil, Plus, RefreshCw, Server as ServerIcon, Wrench } from 'lucide-react';
import type { ReactNode } from 'react';

import { api } from '../../api/client.ts';
import { words } from '../../i18n/words.ts';
import { SharingBadge } from '../../sharing/sharing-badge.tsx';
import { Badge } from '../../ui/badge.tsx';
import { Button } from '../../ui/button.tsx';
import { Health, NOTHING } from '../../ui/cells.tsx';
import { ActionMenu, deletion, DialogButton } from '../../ui/dialog-openers.tsx';
import { Dialog } from '../../ui/dialog.tsx';
import { Switch } from '../../ui/fields.tsx';
import { Named } from '../../ui/named.tsx';
import { Notice } from '../../ui/notice.tsx';
import { Page } from '../../ui/page.tsx';
import { Empty, Loaded } from '../../ui/states.tsx';
import { Table } from '../../ui/table.tsx';
import { Time } from '../../ui/time.tsx';
import { labels } from '../labels.ts';
import { common } from '../parts/texts.ts';
import { ServerDialog } from './server-dialog.tsx';
import {
  grantsOf,
  kindOf,
  KINDS,
  nameOf,
  saveServer,
  type Server,
  serversQuery,
  type Status,
  type Stored,
} from './servers.ts';
import { t } from './texts.ts';
import { ToolList } from './tool-list.tsx';

const BADGES: Record<Status['state'], ReactNode> = {
  ready: <Badge tone="good">{common('ready')}</Badge>,
  failing: <Badge tone="danger">{common('failing')}</Badge>,
  disabled: <Badge>{common('disabled')}</Badge>,
  per_user: <Badge tone="accent">{t('per_user')}</Badge>,
  unlisted: <Badge>{t('unlisted')}</Badge>,
};

export function Component(): ReactNode {
  const query = useQuery(serversQuery);
  const add = (added: Server): Promise<unknown> =>
    saveServer(query.data!, query.data!.value.TOOL_SERVER_CONNECTIONS.length, added);
  const addButton = (
    <DialogButton
      look="primary"
      icon={Plus}
      dialog={(onClose) => <ServerDialog onSave={add} onClose={onClose} />}
    >
      {t('add')}
    </DialogButton>
  );
  return (
    <Page title={labels('toolServers')} description={t('about')} actions={query.data && addButton}>
      <Loaded query={query}>{(stored) => <Servers stored={stored} />}</Loaded>
    </Page>
  );
}

function Servers({ stored }: { stored: Stored }): ReactNode {
  const statuses = api.useQuery('get', '/api/v1/configs/tool_servers/status').data;
  const saving = useMutation({ mutationFn: (save: () => Promise<unknown>) => save() });
  const rows = stored.value.TOOL_SERVER_CONNECTIONS.map((server, at) => ({
    server,
    at,
    status: statuses?.[at],
  }));
  return (
    <Table
      label={labels('toolServers')}
      rows={rows}
      rowKey={({ server }) => `${server.type} ${server.info?.id}`}
      empty={
        <Empty icon={ServerIcon} title={t('empty')}>
          {t('emptyHint')}
        </Empty>
      }
      columns={[
        {
          title: words('name'),
          cell: ({ server }) => (
            <Named
              name={nameOf(server)}
            >{`${KINDS[kindOf(server)]} · ${server.command ?? server.url}`}</Named>
          ),
        },
        {
          title: common('status'),
          cell: ({ status }) =>
            status ? <Health badge={BADGES[status.state]} error={status.error} /> : NOTHING,
        },
        {
          title: t('access'),
          minor: true,
          cell: ({ server }) => <SharingBadge grants={grantsOf(server)} />,
        },
        {
          title: t('tools'),
          kind: 'number',
          minor: true,
          cell: ({ status }) => status?.tools.filter(({ chosen }) => chosen).length || NOTHING,
        },
        {
          title: words('actions'),
          kind: 'actions',
          cell: ({ server, at }) => (
            <div className="flex items-center gap-2">
              <Switch
                aria-label={common('enableOne', { name: nameOf(server) })}
                checked={server.config?.enable !== false}
                disabled={saving.isPending}
                onCheckedChange={(enable) =>
                  saving.mutate(() =>
                    saveServer(stored, at, { ...server, config: { ...server.config, enable } }),
                  )
                }
              />
              <ActionMenu
                actions={[
                  {
                    label: t('tools'),
                    icon: Wrench,
                    dialog: (onClose) => (
                      <ToolsDialog name={nameOf(server)} at={at} onClose={onClose} />
                    ),
                  },
                  {
                    label: words('edit'),
                    icon: Pencil,
                    dialog: (onClose) => (
                      <ServerDialog
                        server={server}
                        onSave={(changed) => saveServer(stored, at, changed)}
                        onClose={onClose}
                      />
                    ),
                  },
                  deletion(nameOf(server), t('deleteHint'), () => saveServer(stored, at)),
                ]}
              />
            </div>
          ),
        },
      ]}
    />
  );
}

function ToolsDialog({
  name,
  at,
  onClose,
}: {
  name: string;
  at: number;
  onClose: () => void;
}): ReactNode {
  const query = api.useQuery(
    'get',
    '/api/v1/configs/tool_servers/status',
    {},
    { select: (all) => all[at] },
  );
  const refreshing = api.useMutation('post', '/api/v1/configs/tool_servers/refresh');
  return (
    <Dialog wide title={name} description={query.data?.id} onClose={onClose}>
      <Loaded query={query}>
        {(status) => (
          <>
            <div className="flex flex-wrap items-center justify-between gap-2">
              <span>
                {t('checked')}: <Time at={status.checked_at} />
              </span>
              <Button
                icon={RefreshCw}
                busy={refreshing.isPending}
                onClick={() => refreshing.mutate({ body: { id: status.id } })}
              >
                {t('refresh')}
              </Button>
            </div>
            {status.error && <Notice tone="danger">{status.error}</Notice>}
            <ToolList status={status} />
          </>
        )}
      </Loaded>
    </Dialog>
  );
}
