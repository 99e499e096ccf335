import { lazy, type ReactNode, Suspense } from 'react';

import { t } from './texts.ts';

const WordDiff = lazy(() => import('./word-diff.tsx'));

/** An entry of the event `filter:changes`. */
export interface Change {
  step_id: string;
  changed: boolean;
  before?: string;
  after?: string;
}

/** The server keeps none of them, so they last as long as this page. */
const changesByTurn = new Map<string, Change[]>();

export function keepChanges(turn: string, changes: Change[]): void {
  changesByTurn.set(turn, changes);
}

export function ChangeOf({ turn, step }: { turn: string; step: string }): ReactNode {
  const change = changesByTurn.get(turn)?.find(({ step_id }) => step_id === step);
  if (!change) return null;
  const { changed, before, after = '' } = change;
  if (before === undefined) {
    return <p className="text-muted text-xs">{t(changed ? 'changedUnseen' : 'unchanged')}</p>;
  }
  return (
    <figure
      aria-label={t('changed')}
      className="bg-panel rounded-md border px-2.5 py-2 font-mono text-xs leading-relaxed wrap-anywhere whitespace-pre-wrap"
    >
      <Suspense>
        <WordDiff before={before} after={after} />
      </Suspense>
    </figure>
  );
}
