import { useMutation, useQuery } from '@tanstack/react-query';
import { Box, Pencil, Plus, Search } from 'lucide-react';
import { type ReactNode, useState } from 'react';

import { api, http } from '../../api/client.ts';
import { type Model, modelsQuery } from '../../chat/queries.ts';
import { words } from '../../i18n/words.ts';
import { SharingBadge } from '../../sharing/sharing-badge.tsx';
import { Button } from '../../ui/button.tsx';
import { ActionMenu, deletion } from '../../ui/dialog-openers.tsx';
import { Switch } from '../../ui/fields.tsx';
import { Named } from '../../ui/named.tsx';
import { Page, Section } from '../../ui/page.tsx';
import { SearchBox, usePaging } from '../../ui/paging.tsx';
import { Empty, Loaded } from '../../ui/states.tsx';
import { type Column, Table } from '../../ui/table.tsx';
import { ExportButton } from '../export-button.tsx';
import { labels } from '../labels.ts';
import { descriptionOf, matches } from '../list-parts.tsx';
import { useIsAdmin } from '../plugins/plugin.ts';
import { ImportButton } from './import.tsx';
import { PresetDialog } from './preset-dialog.tsx';
import { isOfPipe, type Preset, providersFirst, unsaved } from './preset.ts';
import { t } from './texts.ts';

export function Component(): ReactNode {
  const isAdmin = useIsAdmin();
  const stored = api.useQuery('get', '/api/v1/models/list');
  const models = useQuery(modelsQuery);
  const search = usePaging().query;
  const [edited, setEdited] = useState<Preset>();
  const bases = providersFirst(models.data?.data ?? []).filter(({ info }) => !info?.base_model_id);
  const functions = api.useQuery('get', '/api/v1/functions/list');

  const columns: Column<Preset>[] = [
    {
      title: words('name'),
      cell: (one) => (
        <Named brief name={one.name}>
          {descriptionOf(one) || one.id}
        </Named>
      ),
    },
    {
      title: t('base'),
      minor: true,
      cell: (one) => <span className="text-muted">{one.base_model_id}</span>,
    },
    {
      title: t('sharing'),
      minor: true,
      cell: (one) => <SharingBadge grants={one.access_grants} />,
    },
    { title: t('active'), kind: 'actions', cell: (one) => <PresetSwitch preset={one} /> },
    {
      title: words('actions'),
      kind: 'actions',
      cell: (one) =>
        one.write_access && (
          <ActionMenu
            actions={[
              { label: words('edit'), icon: Pencil, run: () => setEdited(one) },
              one.user_id !== undefined &&
                deletion(one.name, t(one.base_model_id ? 'deleteHint' : 'deleteSettingsHint'), () =>
                  http.POST('/api/v1/models/model/delete', { body: { id: one.id } }),
                ),
            ]}
          />
        ),
    },
  ];
  const table = (label: string, rows: Preset[], none: string, without?: string): ReactNode => (
    <Table
      label={label}
      columns={columns.filter(({ title }) => title !== without)}
      rows={rows.filter(({ id, name }) => matches(search, id, name))}
      rowKey={({ id }) => id}
      empty={<Empty icon={search ? Search : Box} title={search ? words('noMatch') : none} />}
    />
  );
  const create = (): void => setEdited(unsaved({ id: '', name: '', base_model_id: bases[0]!.id }));

  return (
    <Page
      title={labels('models')}
      description={t('hint')}
      actions={
        isAdmin && (
          <>
            <ImportButton installed={stored.data?.items.map(({ id }) => id) ?? []} />
            {Boolean(stored.data?.total) && <ExportButton collection="models" />}
            <Button look="primary" icon={Plus} disabled={bases.length === 0} onClick={create}>
              {t('new')}
            </Button>
          </>
        )
      }
    >
      <SearchBox />
      <Loaded query={stored}>
        {({ items }) => (
          <>
            <Section title={t('presets')}>
              {table(
                t('presets'),
                items.filter((one) => one.base_model_id),
                t('noPresets'),
              )}
            </Section>
            <Section title={t('provided')} description={isAdmin && t('providedHint')}>
              <Loaded query={models.data ? functions : { ...models, data: undefined }}>
                {(pipes) =>
                  table(
                    t('provided'),
                    provided(isAdmin ? bases : [], items, pipes),
                    t('noProvided'),
                    t('base'),
                  )
                }
              </Loaded>
            </Section>
          </>
        )}
      </Loaded>
      {edited && (
        <PresetDialog preset={edited} bases={bases} onClose={() => setEdited(undefined)} />
      )}
    </Page>
  );
}

/** A model that is switched off is no longer offered, and is known only by its settings. */
function provided(
  offered: Model[],
  stored: Preset[],
  pipes: Pick<Preset, 'id' | 'access_grants'>[],
): Preset[] {
  const bare = offered
    .filter(({ id }) => !stored.some((one) => one.id === id))
    .map(({ id, name, pipe }) => {
      // Once settings are stored, their sharing counts in place of the pipe's.
      const grants = pipe && pipes.find((one) => isOfPipe({ id }, one))?.access_grants;
      return unsaved({ id, name, base_model_id: null, access_grants: grants ?? [] });
    });
  return [...stored.filter((one) => !one.base_model_id), ...bare].toSorted((a, b) =>
    a.id.localeCompare(b.id),
  );
}

function PresetSwitch({ preset }: { preset: Preset }): ReactNode {
  const { id, name, access_grants, user_id: owner } = preset;
  const { mutate } = useMutation({
    mutationFn: (is_active: boolean) =>
      owner
        ? http.POST('/api/v1/models/model/update', { body: { id, is_active } })
        : http.POST('/api/v1/models/create', { body: { id, name, access_grants, is_active } }),
  });
  return (
    <Switch
      aria-label={t('activeOne', { name })}
      checked={preset.is_active}
      disabled={!preset.write_access}
      onCheckedChange={(on) => mutate(on)}
    />
  );
}
