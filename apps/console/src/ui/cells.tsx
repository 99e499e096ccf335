import type { ReactNode } from 'react';

import { language } from '../i18n/language.ts';
import { Badge } from './badge.tsx';

const percents = new Intl.NumberFormat(language, { style: 'percent', maximumFractionDigits: 1 });

export const NOTHING = <span className="text-muted">–</span>;

export function Tags({ tags }: { tags: string[] }): ReactNode {
  if (tags.length === 0) return NOTHING;
  return (
    <div className="flex flex-wrap gap-1">
      {tags.map((tag) => (
        <Badge key={tag}>{tag}</Badge>
      ))}
    </div>
  );
}

export function Rate({ value }: { value: number | null }): ReactNode {
  if (value === null) return NOTHING;
  return <span className={value > 0 ? 'text-danger' : undefined}>{percents.format(value)}</span>;
}

/** Whether a connection or a tool server answers, and if not, why. */
export function Health({ badge, error }: { badge: ReactNode; error: string | null }): ReactNode {
  return (
    <div className="grid max-w-xs justify-items-start gap-1">
      {badge}
      {error && (
        <span className="text-muted line-clamp-2 text-xs wrap-anywhere" title={error}>
          {error}
        </span>
      )}
    </div>
  );
}
