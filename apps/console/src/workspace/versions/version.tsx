import type { ReactNode } from 'react';

import type { Answer } from '../../api/client.ts';
import { Badge } from '../../ui/badge.tsx';
import { t } from './texts.ts';

export type Version = Answer<'get', '/api/v1/tools/id/{id}/versions/{version}'>;

const TONES = {
  live: 'good',
  pending: 'caution',
  rejected: 'danger',
  replaced: 'neutral',
  superseded: 'neutral',
} as const;

export function StatusBadge({ status }: Pick<Version, 'status'>): ReactNode {
  return <Badge tone={TONES[status]}>{t(status)}</Badge>;
}

/** As the audit and the turn inspector name it. */
export function shortHash({ hash }: Pick<Version, 'hash'>): string {
  return hash.slice(0, 7);
}

export function nameOf({ id, email }: Version['author']): string {
  return email ?? id;
}

export function askOf([field, value]: [string, unknown]): string {
  return `${field}: ${[value].flat().join(', ')}`;
}
