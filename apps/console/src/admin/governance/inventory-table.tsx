import type { ReactNode } from 'react';

import { formatNumber } from '../../i18n/format.ts';
import { Badge } from '../../ui/badge.tsx';
import { Rate, Tags } from '../../ui/cells.tsx';
import { Named } from '../../ui/named.tsx';
import { type Column, Table } from '../../ui/table.tsx';
import { Ticked } from '../../ui/ticked.tsx';
import { Time } from '../../ui/time.tsx';
import type { Tone } from '../../ui/tones.ts';
import { t as pluginTexts } from '../../workspace/plugins/texts.ts';
import { labels } from '../labels.ts';
import { common } from '../parts/texts.ts';
import { addressOf, type Item, workspacePath } from './plugins.ts';
import { t } from './texts.ts';

const TONES: Record<Item['state'], Tone> = {
  active: 'good',
  inactive: 'neutral',
  unapproved: 'accent',
  killed: 'danger',
};

const COLUMNS: Column<Item>[] = [
  {
    title: common('plugin'),
    cell: (item) => (
      <Named name={item.name} to={workspacePath(item)}>
        {pluginTexts(item.type)} · {addressOf(item.owner)}
      </Named>
    ),
  },
  { title: common('status'), cell: (item) => <Standing item={item} /> },
  {
    title: t('access'),
    minor: true,
    cell: ({ egress, grants }) => <Tags tags={[...egress, ...grants]} />,
  },
  { title: t('lastUsed'), minor: true, cell: (item) => <Time at={item.last_used_at} /> },
  { title: common('calls'), kind: 'number', minor: true, cell: ({ calls }) => formatNumber(calls) },
  {
    title: common('errorRate'),
    kind: 'number',
    minor: true,
    cell: (item) => <Rate value={item.error_rate} />,
  },
];

interface InventoryTableProps {
  items: Item[];
  empty: ReactNode;
  more?: Column<Item>[];
}

export function InventoryTable({ items, empty, more = [] }: InventoryTableProps): ReactNode {
  return (
    <Table
      label={labels('inventory')}
      rows={items}
      rowKey={({ kind, id }) => `${kind} ${id}`}
      empty={empty}
      columns={[...COLUMNS, ...more]}
    />
  );
}

function Standing({ item: { state, concerns } }: { item: Item }): ReactNode {
  return (
    <div className="grid max-w-xs gap-1">
      <div className="flex flex-wrap gap-1">
        <Badge tone={TONES[state]}>{t(state)}</Badge>
        {[...new Set(concerns.map(({ type }) => type))].map((type) => (
          <Badge key={type} tone="caution">
            {t(type)}
          </Badge>
        ))}
      </div>
      {concerns.map(({ reason }) => (
        <p key={reason} className="text-muted text-xs">
          <Ticked text={reason} />
        </p>
      ))}
    </div>
  );
}
