import { useMutation } from '@tanstack/react-query';
import type { ReactNode } from 'react';
import { Outlet, useMatch, useParams } from 'react-router';

import { api, http } from '../../api/client.ts';
import { ShareButton } from '../../sharing/share-button.tsx';
import { Button, LinkButton } from '../../ui/button.tsx';
import { Notice } from '../../ui/notice.tsx';
import { Page, Tabs } from '../../ui/page.tsx';
import { Loaded } from '../../ui/states.tsx';
import { descriptionOf } from '../list-parts.tsx';
import { PluginMenu } from './plugin-menu.tsx';
import { ActiveSwitch, PluginBadges } from './plugin-state.tsx';
import { type Plugin, pluginOf, useIsAdmin, useKind } from './plugin.ts';
import { t } from './texts.ts';

export function Component(): ReactNode {
  const [kind, id, isAdmin] = [useKind(), useParams().id!, useIsAdmin()];
  const query = api.useQuery('get', `/api/v1/${kind}/id/{id}`, { params: { path: { id } } });
  if (!query.data) {
    return (
      <Page wide title={id}>
        <Loaded query={query}>{() => null}</Loaded>
      </Page>
    );
  }
  const plugin = pluginOf(kind, query.data);
  const { name, type, root, params } = plugin;
  const tabs = {
    '.': t('code'),
    valves: t('valves'),
    ...(plugin.write_access && { logs: t('logs') }),
    ...(plugin.code_access && { versions: t('versions') }),
    ...(isAdmin && { policy: t('policy') }),
  };
  const description = (
    <span className="flex flex-wrap items-center gap-x-3 gap-y-1">
      <code className="text-xs">{plugin.id}</code>
      {descriptionOf(plugin)}
      <PluginBadges plugin={plugin} />
    </span>
  );
  const actions = (
    <>
      <span className="text-muted mr-2 flex items-center gap-2">
        {t('active')}
        <ActiveSwitch plugin={plugin} />
      </span>
      {plugin.write_access && (type === 'tool' || type === 'pipe') && (
        <ShareButton
          name={name}
          grants={plugin.access_grants}
          onSave={(body) => http.POST(`${root}/access/update`, { params, body })}
        />
      )}
      {plugin.content !== undefined && <PluginMenu plugin={plugin} />}
    </>
  );
  return (
    <Page wide key={root + id} title={name} {...{ description, actions }}>
      <Tabs label={name} tabs={tabs} />
      <Alerts plugin={plugin} />
      <Outlet context={plugin} />
    </Page>
  );
}

function Alerts({ plugin }: { plugin: Plugin }): ReactNode {
  const { root, params, page, pending_version_id: pending } = plugin;
  const isAdmin = useIsAdmin();
  const isInVersions = useMatch('/workspace/:kind/:id/versions/*');
  const revive = useMutation({ mutationFn: () => http.POST(`${root}/revive`, { params }) });
  const row = 'flex flex-wrap items-center justify-between gap-2';
  return (
    <>
      {plugin.is_killed && (
        <Notice tone="danger">
          <div className={row}>
            {t('killedHint')}
            {isAdmin && (
              <Button className="text-ink" busy={revive.isPending} onClick={() => revive.mutate()}>
                {t('revive')}
              </Button>
            )}
          </div>
        </Notice>
      )}
      {pending && plugin.code_access && !isInVersions && (
        <Notice tone="caution">
          <div className={row}>
            {t('pending')}
            <LinkButton className="text-ink" to={`${page}/versions/${pending}`}>
              {t('seePending')}
            </LinkButton>
          </div>
        </Notice>
      )}
    </>
  );
}
