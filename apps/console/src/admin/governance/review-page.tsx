import { CircleCheck } from 'lucide-react';
import type { ReactNode } from 'react';
import { useParams } from 'react-router';

import { api } from '../../api/client.ts';
import { formatMoment } from '../../i18n/format.ts';
import { Page } from '../../ui/page.tsx';
import { Empty, Loaded } from '../../ui/states.tsx';
import { InventoryTable } from './inventory-table.tsx';
import { t } from './texts.ts';

export function Component(): ReactNode {
  const query = api.useQuery('get', '/api/v1/governance/reviews/{review}', {
    params: { path: { review: useParams().id! } },
  });
  const review = query.data;
  const time = review && formatMoment(new Date(review.created_at * 1000));
  return (
    <Page
      wide
      title={time ? t('reviewOf', { time }) : t('reviews')}
      description={review && t('reviewAbout', { days: review.days })}
    >
      <Loaded query={query}>
        {({ items }) => (
          <InventoryTable items={items} empty={<Empty icon={CircleCheck} title={t('allWell')} />} />
        )}
      </Loaded>
    </Page>
  );
}
