import { type ReactNode } from 'react';
import { v4 as uuid } from 'uuid';

import { type Change, keepChanges } from '../../turns/changes.tsx';
import { TurnTimeline } from '../../turns/timeline.tsx';
import { AnswerBody } from '../answer/answer-body.tsx';
import { type Fields, record } from '../fields.ts';
import { LiveTurn, type TurnListeners } from './live-turn.ts';
import { Questions } from './questions.tsx';
import { useStore } from './store.ts';

/** Starts a turn that is not saved, and that reports what each filter changes. */
export function playgroundTurn(
  request: Fields,
  path = '/api/chat/completions',
  onEvent?: TurnListeners['onEvent'],
): LiveTurn {
  const body = { chat_id: `local:${uuid()}`, ...request, include_changes: true };
  const turn: LiveTurn = new LiveTurn(
    path,
    body,
    {},
    {
      onEvent: ({ type, data }) => {
        if (type === 'filter:changes') keepChanges(turn.id!, record(data).changes as Change[]);
        onEvent?.({ type, data });
      },
    },
  );
  return turn;
}

/** Its answer and its questions, and once it has ended, its timeline. */
export function PlaygroundAnswer({ turn }: { turn: LiveTurn }): ReactNode {
  const { done } = useStore(turn.message);
  return (
    <div className="grid grid-cols-1 gap-4">
      <AnswerBody turn={turn} />
      <Questions turn={turn} />
      {done === true && turn.id && <TurnTimeline id={turn.id} />}
    </div>
  );
}
