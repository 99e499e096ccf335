import type { ReactNode } from 'react';

import { api } from '../../api/client.ts';
import { type Kind, useIsAdmin } from '../plugins/plugin.ts';
import { t } from './texts.ts';

const LINES_SHOWN = 8;

/** For as long as a save lasts. Until a plugin exists, only administrators may see its builds. */
export function BuildProgress({
  kind,
  id,
  isNew,
}: {
  kind: Kind;
  id: string;
  isNew?: boolean;
}): ReactNode {
  const { data: builds } = api.useQuery(
    'get',
    `/api/v1/${kind}/id/{id}/builds`,
    { params: { path: { id } } },
    { enabled: useIsAdmin() || !isNew, refetchInterval: 700, gcTime: 0 },
  );
  const build = builds?.find(({ status }) => status === 'queued' || status === 'running');
  return (
    <output className="bg-panel text-muted grid gap-2 rounded-lg border px-3 py-2 wrap-anywhere">
      {build
        ? t(build.status === 'queued' ? 'queued' : 'running', {
            packages: build.requirements.join(', '),
          })
        : t('loading')}
      {build?.log && (
        <span aria-hidden className="font-mono text-xs whitespace-pre-wrap">
          {build.log.trimEnd().split('\n').slice(-LINES_SHOWN).join('\n')}
        </span>
      )}
    </output>
  );
}
