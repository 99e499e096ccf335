import { ClipboardList, Download, Package, UserRoundCog } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import { useNavigate } from 'react-router';

import { api, http } from '../../api/client.ts';
import { download } from '../../api/download.ts';
import { formatMoment } from '../../i18n/format.ts';
import { words } from '../../i18n/words.ts';
import { Button } from '../../ui/button.tsx';
import { Tags } from '../../ui/cells.tsx';
import { ActionMenu } from '../../ui/dialog-openers.tsx';
import { FormDialog } from '../../ui/dialog.tsx';
import { Named } from '../../ui/named.tsx';
import { Page, Section } from '../../ui/page.tsx';
import { Empty, Loaded } from '../../ui/states.tsx';
import { Table } from '../../ui/table.tsx';
import { labels } from '../labels.ts';
import type { User } from '../people/user-dialog.tsx';
import { UserPicker } from '../people/user-picker.tsx';
import { InventoryTable } from './inventory-table.tsx';
import type { Item } from './plugins.ts';
import { t } from './texts.ts';

const CONCERNS = ['unused', 'ownerless', 'failing', 'over_granted'] as const;

export function Component(): ReactNode {
  return (
    <Page wide title={labels('inventory')} description={t('inventoryAbout')}>
      <Loaded query={api.useQuery('get', '/api/v1/governance/inventory')}>
        {({ items }) => (
          <InventoryTable
            items={items}
            empty={<Empty icon={Package} title={t('noPlugins')} />}
            more={[
              {
                title: words('actions'),
                kind: 'actions',
                cell: (item) => <ItemActions item={item} />,
              },
            ]}
          />
        )}
      </Loaded>
      <Reviews />
    </Page>
  );
}

function ItemActions({ item }: { item: Item }): ReactNode {
  const sbom = `/api/v1/${item.kind}s/id/${encodeURIComponent(item.id)}/sbom`;
  return (
    <ActionMenu
      actions={[
        {
          label: t('transfer'),
          icon: UserRoundCog,
          dialog: (onClose) => <TransferDialog item={item} onClose={onClose} />,
        },
        { label: t('sbom'), icon: Download, run: () => download(sbom, `${item.id}.cdx.json`) },
      ]}
    />
  );
}

function TransferDialog({ item, onClose }: { item: Item; onClose: () => void }): ReactNode {
  const [heir, setHeir] = useState<User>();
  const transfer = async (): Promise<unknown> => {
    if (!heir) throw new Error(t('choose'));
    return http.POST(`/api/v1/${item.kind}s/id/{id}/owner`, {
      params: { path: { id: item.id } },
      body: { user_id: heir.id },
    });
  };
  return (
    <FormDialog title={t('transfer')} description={item.name} onSubmit={transfer} onClose={onClose}>
      <UserPicker
        label={t('owner')}
        trigger={<Button>{heir?.email ?? t('choose')}</Button>}
        offers={(user) => user.is_active && ['admin', 'author'].includes(user.role)}
        onChoose={setHeir}
      />
    </FormDialog>
  );
}

function Reviews(): ReactNode {
  const navigate = useNavigate();
  const running = api.useMutation('post', '/api/v1/governance/reviews', {
    onSuccess: ({ id }) => navigate(`reviews/${id}`),
  });
  return (
    <Section
      title={t('reviews')}
      description={t('reviewsAbout')}
      actions={
        <Button busy={running.isPending} onClick={() => running.mutate({ body: {} })}>
          {t('runReview')}
        </Button>
      }
    >
      <Loaded query={api.useQuery('get', '/api/v1/governance/reviews')}>
        {({ items }) => (
          <Table
            label={t('reviews')}
            rows={items}
            rowKey={({ id }) => id}
            empty={<Empty icon={ClipboardList} title={t('noReviews')} />}
            columns={[
              {
                title: words('name'),
                cell: (review) => (
                  <Named
                    name={t('reviewOf', { time: formatMoment(new Date(review.created_at * 1000)) })}
                    to={`reviews/${review.id}`}
                  >
                    {t(review.requested_by ? 'onRequest' : 'scheduled')}
                  </Named>
                ),
              },
              {
                title: t('concerns'),
                cell: ({ counts }) => (
                  <Tags
                    tags={CONCERNS.filter((type) => counts[type]).map(
                      (type) => `${t(type)}: ${counts[type]}`,
                    )}
                  />
                ),
              },
              { title: t('examined'), kind: 'number', minor: true, cell: ({ plugins }) => plugins },
            ]}
          />
        )}
      </Loaded>
    </Section>
  );
}
