import type { ReactNode } from 'react';

import { classes } from './classes.ts';
import { type Tone, TONES } from './tones.ts';

export function Notice({
  tone = 'neutral',
  children,
}: {
  tone?: Tone;
  children: ReactNode;
}): ReactNode {
  return (
    <div
      role={tone === 'danger' ? 'alert' : undefined}
      className={classes('rounded-md px-3 py-2 wrap-anywhere whitespace-pre-wrap', TONES[tone])}
    >
      {children}
    </div>
  );
}
