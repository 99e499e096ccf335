import { diffWordsWithSpace } from 'diff';
import { memo, type ReactNode } from 'react';

const CONTEXT = 60;
const PATIENCE_MS = 200;

/** What was removed and added, with a little of what lies around it. */
export default memo(function WordDiff({
  before,
  after,
}: {
  before: string;
  after: string;
}): ReactNode {
  const parts = diffWordsWithSpace(before, after, { timeout: PATIENCE_MS }) ?? [
    { value: before, removed: true, added: false },
    { value: after, removed: false, added: true },
  ];
  return parts.map(({ value, added, removed }, at) => {
    if (added)
      return (
        <ins key={at} className="bg-good/10 text-good no-underline">
          {value}
        </ins>
      );
    if (removed)
      return (
        <del key={at} className="bg-danger/10 text-danger">
          {value}
        </del>
      );
    const head = at === 0 ? '' : value.slice(0, CONTEXT).split('\n')[0]!;
    const tail = at === parts.length - 1 ? '' : value.slice(-CONTEXT).split('\n').at(-1)!;
    const isWhole = head.length + tail.length >= value.length;
    const gap = value.includes('\n') ? '\n' : ' … ';
    return isWhole ? value : [head, tail].filter(Boolean).join(gap);
  });
});
