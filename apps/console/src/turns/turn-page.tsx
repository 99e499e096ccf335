import type { ReactNode } from 'react';
import { useParams } from 'react-router';

import { formatDuration } from '../i18n/format.ts';
import { Fact } from '../ui/fact.tsx';
import { Page } from '../ui/page.tsx';
import { Loaded } from '../ui/states.tsx';
import { Time } from '../ui/time.tsx';
import { t } from './texts.ts';
import { lengthOf, Timeline, useTurn } from './timeline.tsx';

export function Component(): ReactNode {
  const id = useParams().id!;
  return (
    <Page title={t('turn')} description={<code className="text-xs">{id}</code>}>
      <Loaded query={useTurn(id)}>
        {(turn) => (
          <>
            <dl className="flex flex-wrap gap-x-10 gap-y-3">
              <Fact name={t('user')}>{turn.user.email}</Fact>
              <Fact name={t('start')}>
                <Time at={turn.time} exact />
              </Fact>
              <Fact name={t('duration')}>{formatDuration(lengthOf(turn))}</Fact>
              {turn.trace_id && (
                <Fact name={t('trace')}>
                  <code className="text-xs">{turn.trace_id}</code>
                </Fact>
              )}
            </dl>
            <Timeline turn={turn} />
          </>
        )}
      </Loaded>
    </Page>
  );
}
