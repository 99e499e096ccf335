import { ArrowDown } from 'lucide-react';
import {
  type KeyboardEvent,
  type ReactNode,
  type Ref,
  useImperativeHandle,
  useRef,
  useState,
} from 'react';
import { Virtuoso, type VirtuosoHandle } from 'react-virtuoso';

import { IconButton } from '../../ui/button.tsx';
import type { Message } from '../queries.ts';
import { t } from '../texts.ts';

export const COLUMN = 'mx-auto w-full max-w-3xl px-4';
const NEAR_PX = 32;
/** The list corrects its latest jump for a while, so every jump has to go through it. */
const END = { index: 'LAST', align: 'end' } as const;

export interface TranscriptHandle {
  /** Goes to the end, and stays there as it grows. */
  follow(): void;
}

interface TranscriptProps {
  ref: Ref<TranscriptHandle>;
  messages: Message[];
  row: (message: Message) => ReactNode;
}

/** Draws only the messages in view, and keeps to the end until the reader scrolls away from it. */
export function Transcript({ ref, messages, row }: TranscriptProps): ReactNode {
  const list = useRef<VirtuosoHandle>(null);
  const scroller = useRef<HTMLElement>(null);
  const place = useRef({ top: 0, follows: true, isSteered: false });
  const [isAway, setAway] = useState(false);

  const keepUp = (): void => {
    if (place.current.follows) scroller.current?.scrollTo({ top: scroller.current.scrollHeight });
  };
  const follow = (): void => {
    place.current = { ...place.current, follows: true, isSteered: false };
    setAway(false);
    list.current?.scrollToIndex(END);
  };
  useImperativeHandle(ref, () => ({ follow }));

  const onScroll = (): void => {
    const { scrollTop: top, scrollHeight, clientHeight } = scroller.current!;
    const isAtEnd = scrollHeight - top - clientHeight < NEAR_PX;
    // The list also scrolls up by itself, as it measures the messages that it has drawn.
    const hasLeft = place.current.isSteered && top < place.current.top;
    const follows = isAtEnd || (place.current.follows && !hasLeft);
    place.current = { ...place.current, top, follows };
    setAway(!follows);
  };

  const steer = (): void => void (place.current.isSteered = true);

  // The browser would glide there, and be stopped by each message that is measured on the way.
  const jump = (event: KeyboardEvent): void => {
    steer();
    if (event.target !== scroller.current || !['Home', 'End'].includes(event.key)) return;
    event.preventDefault();
    if (event.key === 'End') return follow();
    place.current.follows = false;
    list.current?.scrollToIndex(0);
  };

  return (
    <div className="relative min-h-0 grow">
      <Virtuoso
        ref={list}
        role="log"
        aria-label={t('messages')}
        data={messages}
        computeItemKey={(_, { id }) => id}
        initialTopMostItemIndex={END}
        defaultItemHeight={160}
        increaseViewportBy={600}
        scrollerRef={(element) => void (scroller.current = element as HTMLElement | null)}
        totalListHeightChanged={() => requestAnimationFrame(keepUp)}
        onScroll={onScroll}
        onKeyDown={jump}
        onWheel={steer}
        onPointerDown={steer}
        onFocus={steer}
        itemContent={(at, message) => (
          <div className={`${COLUMN} pb-3 ${at === 0 ? 'pt-6' : ''}`}>{row(message)}</div>
        )}
      />
      {isAway && (
        <IconButton
          look="plain"
          icon={ArrowDown}
          label={t('toLatest')}
          onClick={follow}
          className="absolute bottom-3 left-1/2 -translate-x-1/2 rounded-full"
        />
      )}
    </div>
  );
}
