import type { ReactNode } from 'react';
import {
  Bar,
  CartesianGrid,
  ComposedChart,
  Line,
  ResponsiveContainer,
  Tooltip,
  XAxis,
  YAxis,
} from 'recharts';

import type { Answer } from '../../api/client.ts';
import { formatDuration, formatMoment, formatNumber } from '../../i18n/format.ts';
import { language } from '../../i18n/language.ts';
import { common } from '../parts/texts.ts';
import { t } from './texts.ts';

export type Statistics = Answer<'get', '/api/v1/audit/statistics'>;

const ACCENT = 'var(--color-accent)';
const AXIS = {
  tickLine: false,
  axisLine: false,
  tick: { fill: 'var(--color-muted)', fontSize: 11 },
};
const TOOLTIP = {
  background: 'var(--color-raised)',
  border: '1px solid var(--color-line)',
  borderRadius: 8,
  fontSize: 12,
};
const clock = new Intl.DateTimeFormat(language, { timeStyle: 'short' });
const calendar = new Intl.DateTimeFormat(language, { month: 'short', day: 'numeric' });

export function Charts({
  statistics: { total, series },
  hours,
}: {
  statistics: Statistics;
  hours: number;
}): ReactNode {
  const shared = { series, ticks: hours > 24 ? calendar : clock };
  const line = (key: string, name: string, colour: string): ReactNode => (
    <Line
      dataKey={key}
      name={name}
      stroke={colour}
      strokeWidth={1.5}
      dot={{ r: 1.5, fill: colour }}
      isAnimationActive={false}
    />
  );
  return (
    <div className="grid grid-cols-1 gap-4 lg:grid-cols-3">
      <Chart {...shared} title={common('calls')} figure={total.calls} format={formatNumber}>
        <Bar dataKey="calls" name={common('calls')} fill={ACCENT} isAnimationActive={false} />
      </Chart>
      <Chart {...shared} title={t('errors')} figure={total.errors} format={formatNumber}>
        <Bar
          dataKey="errors"
          name={t('errors')}
          fill="var(--color-danger)"
          isAnimationActive={false}
        />
      </Chart>
      <Chart {...shared} title={t('latency')} figure={total.p95_ms ?? 0} format={formatDuration}>
        {line('p50_ms', t('median'), 'var(--color-muted)')}
        {line('p95_ms', t('p95'), ACCENT)}
      </Chart>
    </div>
  );
}

interface ChartProps {
  title: string;
  /** For the whole period. */
  figure: number;
  format: (value: number) => string;
  series: Statistics['series'];
  ticks: Intl.DateTimeFormat;
  children: ReactNode;
}

function Chart({ title, figure, format, series, ticks, children }: ChartProps): ReactNode {
  return (
    <figure className="grid min-w-0 grid-cols-1 gap-3 rounded-lg border p-4">
      <figcaption className="grid">
        <span className="text-muted text-xs">{title}</span>
        <span className="text-2xl font-semibold tracking-tight tabular-nums">{format(figure)}</span>
      </figcaption>
      <ResponsiveContainer height={160}>
        <ComposedChart data={series} aria-label={title} margin={{ top: 6, right: 4 }}>
          <CartesianGrid vertical={false} stroke="var(--color-line)" />
          <XAxis
            {...AXIS}
            dataKey="time"
            minTickGap={40}
            tickFormatter={(time: string) => ticks.format(new Date(time))}
          />
          <YAxis {...AXIS} width="auto" allowDecimals={false} tickFormatter={format} />
          <Tooltip
            contentStyle={TOOLTIP}
            cursor={{ stroke: 'var(--color-edge)' }}
            isAnimationActive={false}
            labelFormatter={(time) => formatMoment(new Date(time as string))}
            formatter={(value) => format(Number(value))}
          />
          {children}
        </ComposedChart>
      </ResponsiveContainer>
    </figure>
  );
}
