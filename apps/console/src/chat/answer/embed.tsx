import { type ReactNode, useRef, useState } from 'react';

import { isWebAddress, OutsideLink } from '../../markdown/links.tsx';
import { t } from '../texts.ts';
import { FRAME, order } from './frame.ts';

const MAX_HEIGHT = 720;

/** A plugin's own page. Give it a `key` that changes with `html`. */
export function Embed({ html }: { html: string }): ReactNode {
  const [height, setHeight] = useState(160);
  const isFilled = useRef(false);
  if (isWebAddress(html)) return <OutsideLink href={html}>{html}</OutsideLink>;
  return (
    <iframe
      {...FRAME}
      title={t('embed')}
      style={{ height }}
      className="box-content w-full rounded-lg border bg-[white] scheme-light"
      onLoad={({ currentTarget }) => {
        // Writing the page fires this again, as would the page if it went elsewhere.
        if (isFilled.current) return;
        isFilled.current = true;
        order(currentTarget, { html }, (wanted) =>
          setHeight(Math.min(Math.max(Number(wanted) || 0, 40), MAX_HEIGHT)),
        );
      }}
    />
  );
}
