import { Eraser, FlaskConical } from 'lucide-react';
import { type ReactNode, useEffect, useState } from 'react';

import { Button } from '../../ui/button.tsx';
import { Page } from '../../ui/page.tsx';
import { Empty, Failure } from '../../ui/states.tsx';
import { Composer, type Draft } from '../composer/composer.tsx';
import { useSetup } from '../composer/setup.ts';
import { contentOf } from '../fields.ts';
import { labels } from '../labels.ts';
import type { LiveTurn } from '../live/live-turn.ts';
import { PlaygroundAnswer, playgroundTurn } from '../live/playground-turn.tsx';
import { t } from '../texts.ts';
import { Asked } from './rows.tsx';

interface Exchange {
  draft: Draft;
  turn: LiveTurn;
}

export function Component(): ReactNode {
  const setup = useSetup();
  const { models } = setup;
  const [exchanges, setExchanges] = useState<Exchange[]>([]);
  const [running, setRunning] = useState<LiveTurn>();
  useEffect(() => () => running?.hangUp(), [running]);

  const ask = (draft: Draft): void => {
    const answered = exchanges.filter(({ turn }) => contentOf(turn.message.get()));
    const earlier = answered.flatMap((one) => [
      { role: 'user', content: one.draft.content },
      { role: 'assistant', content: contentOf(one.turn.message.get()) },
    ]);
    const turn = playgroundTurn({
      ...setup.request,
      messages: [...earlier, { role: 'user', content: draft.content }],
      files: [...answered.flatMap((one) => one.draft.files), ...draft.files],
    });
    setExchanges([...exchanges, { draft, turn }]);
    setRunning(turn);
    void turn.ended.then(() => setRunning(undefined));
  };

  const clear = (
    <Button
      icon={Eraser}
      disabled={Boolean(running) || exchanges.length === 0}
      onClick={() => setExchanges([])}
    >
      {t('startOver')}
    </Button>
  );
  return (
    <Page title={labels('playground')} description={t('playgroundHint')} actions={clear}>
      {!models.data && models.error ? (
        <Failure error={models.error} retry={models.refetch} />
      ) : (
        exchanges.length === 0 && (
          <Empty icon={FlaskConical} title={t('playgroundEmpty')}>
            {t('playgroundEmptyHint')}
          </Empty>
        )
      )}
      {exchanges.map(({ draft, turn }, at) => (
        <article key={at} className="grid grid-cols-1 gap-3">
          <div ref={reveal} className="grid scroll-mt-4 grid-cols-1 justify-items-end gap-1">
            <Asked question={{ ...draft }} />
          </div>
          <PlaygroundAnswer turn={turn} />
        </article>
      ))}
      <div className="bg-canvas sticky bottom-0 -mb-4 pb-4">
        <Composer setup={setup} onSend={ask} onStop={running && (() => running.hangUp())} />
      </div>
    </Page>
  );
}

function reveal(element: HTMLElement | null): void {
  element?.scrollIntoView();
}
