import type { ReactNode } from 'react';

import { Badge } from '../../ui/badge.tsx';
import { Notice } from '../../ui/notice.tsx';
import type { Status } from './servers.ts';
import { t } from './texts.ts';

export function ToolList({ status: { state, tools, problems } }: { status: Status }): ReactNode {
  return (
    <>
      {tools.length === 0 ? (
        <Notice>{t(state === 'per_user' ? state : 'noTools')}</Notice>
      ) : (
        <ul aria-label={t('tools')} className="divide-y rounded-lg border">
          {tools.map(({ name, description, writes, chosen }) => (
            <li key={name} className="grid gap-0.5 px-3 py-2 wrap-anywhere">
              <div className="flex flex-wrap items-center gap-2">
                <code className="text-xs font-medium">{name}</code>
                {writes && <Badge tone="caution">{t('writes')}</Badge>}
                {!chosen && <Badge>{t('excluded')}</Badge>}
              </div>
              <p className="text-muted line-clamp-2 text-xs">{description}</p>
            </li>
          ))}
        </ul>
      )}
      {problems.length > 0 && (
        <Notice tone="caution">
          {problems.map(({ name, reason }) => `${name}: ${reason}`).join('\n')}
        </Notice>
      )}
    </>
  );
}
