import type { ReactNode } from 'react';

import { formatDistance, formatMoment } from '../i18n/format.ts';
import { words } from '../i18n/words.ts';

interface TimeProps {
  /** As the API gives it: seconds since 1970, or ISO 8601. */
  at?: number | string | null;
  exact?: boolean;
  /** What stands there without one. */
  otherwise?: string;
}

export function Time({ at, exact, otherwise = words('never') }: TimeProps): ReactNode {
  if (at == null) return <span className="text-muted">{otherwise}</span>;
  const moment = new Date(typeof at === 'number' ? at * 1000 : at);
  return (
    <time
      dateTime={moment.toISOString()}
      title={formatMoment(moment)}
      className="text-muted whitespace-nowrap tabular-nums"
    >
      {exact ? formatMoment(moment) : formatDistance(moment)}
    </time>
  );
}
