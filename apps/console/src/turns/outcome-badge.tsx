import type { ReactNode } from 'react';

import { Badge } from '../ui/badge.tsx';
import type { Tone } from '../ui/tones.ts';
import { t } from './texts.ts';

const TONES = {
  started: 'accent',
  success: 'good',
  failure: 'danger',
  denied: 'danger',
  cancelled: 'caution',
} satisfies Record<string, Tone>;
type Outcome = keyof typeof TONES;

export const OUTCOME_NAMES = Object.fromEntries(
  Object.keys(TONES).map((outcome) => [outcome, t(outcome as Outcome)]),
);

export function OutcomeBadge({ outcome }: { outcome: Outcome }): ReactNode {
  return <Badge tone={TONES[outcome]}>{t(outcome)}</Badge>;
}
