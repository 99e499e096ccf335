import type { ReactNode } from 'react';
import { Link } from 'react-router';

import type { Answer } from '../../api/client.ts';
import { Time } from '../../ui/time.tsx';
import { t } from './texts.ts';

type Lines = Answer<'get', '/api/v1/tools/id/{id}/logs'>['items'];

/** A reversed column starts at its end, and stays there as lines come. */
export function LogLines({ lines }: { lines: Lines }): ReactNode {
  return (
    <div
      role="log"
      aria-label={t('logs')}
      tabIndex={0}
      className="bg-panel @container flex max-h-[65dvh] flex-col-reverse overflow-y-auto rounded-lg border py-2 font-mono text-xs"
    >
      <div>
        {lines.map(({ id, time, text, turn_id: turn }) => (
          <div
            key={id}
            className="hover:bg-hover flex items-baseline gap-x-4 px-3 py-1 @max-lg:flex-wrap"
          >
            <Time exact at={time} />
            <span className="grow wrap-anywhere whitespace-pre-wrap @max-lg:order-last @max-lg:w-full">
              {text}
            </span>
            {turn && (
              <Link
                to={`/turns/${encodeURIComponent(turn)}`}
                className="text-accent shrink-0 hover:underline"
              >
                {t('turn')}
              </Link>
            )}
          </div>
        ))}
      </div>
    </div>
  );
}
