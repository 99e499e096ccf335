import { Plus, Search, SquareFunction, Wrench } from 'lucide-react';
import type { ReactNode } from 'react';

import { api } from '../../api/client.ts';
import { words } from '../../i18n/words.ts';
import { SharingBadge } from '../../sharing/sharing-badge.tsx';
import { LinkButton } from '../../ui/button.tsx';
import { Named } from '../../ui/named.tsx';
import { Page } from '../../ui/page.tsx';
import { SearchBox, usePaging } from '../../ui/paging.tsx';
import { Empty, Loaded } from '../../ui/states.tsx';
import { type Column, Table } from '../../ui/table.tsx';
import { Time } from '../../ui/time.tsx';
import { ExportButton } from '../export-button.tsx';
import { labels } from '../labels.ts';
import { descriptionOf, matches } from '../list-parts.tsx';
import { ImportButton } from './import.tsx';
import { ActiveSwitch, PluginBadges } from './plugin-state.tsx';
import { type Plugin, pluginOf, useIsAdmin, useKind } from './plugin.ts';
import { t } from './texts.ts';

const COLUMNS: Column<Plugin>[] = [
  {
    title: words('name'),
    cell: (plugin) => (
      <Named
        brief
        name={plugin.name}
        to={plugin.kind === 'tools' || plugin.code_access ? plugin.page : undefined}
      >
        {descriptionOf(plugin) || plugin.meta.manifest['description'] || plugin.id}
      </Named>
    ),
  },
  { title: t('state'), cell: (plugin) => <PluginBadges plugin={plugin} /> },
  {
    title: t('sharing'),
    minor: true,
    cell: ({ type, access_grants: grants }) =>
      (type === 'tool' || type === 'pipe') && <SharingBadge grants={grants} />,
  },
  { title: t('updated'), minor: true, cell: ({ updated_at: at }) => <Time at={at} /> },
  { title: t('active'), kind: 'actions', cell: (plugin) => <ActiveSwitch plugin={plugin} /> },
];

export function Component(): ReactNode {
  const [kind, isAdmin] = [useKind(), useIsAdmin()];
  const search = usePaging().query;
  const plugins = api.useQuery('get', `/api/v1/${kind}/list`);
  const actions = (
    <>
      <ImportButton kind={kind} installed={plugins.data?.map(({ id }) => id) ?? []} />
      {isAdmin && Boolean(plugins.data?.length) && <ExportButton collection={kind} />}
      <LinkButton look="primary" icon={Plus} to="new-plugin">
        {t(`${kind}New`)}
      </LinkButton>
    </>
  );
  return (
    <Page title={labels(kind)} description={t(`${kind}Hint`)} actions={actions}>
      <Loaded query={plugins}>
        {(records) =>
          records.length === 0 ? (
            <Empty icon={kind === 'tools' ? Wrench : SquareFunction} title={t(`${kind}Empty`)}>
              {t('emptyHint')}
            </Empty>
          ) : (
            <div className="grid grid-cols-1 gap-3">
              <SearchBox />
              <Table
                label={labels(kind)}
                rows={records
                  .filter((one) => matches(search, one.id, one.name, descriptionOf(one)))
                  .map((one) => pluginOf(kind, one))}
                rowKey={({ id }) => id}
                columns={COLUMNS}
                empty={<Empty icon={Search} title={words('noMatch')} />}
              />
            </div>
          )
        }
      </Loaded>
    </Page>
  );
}
