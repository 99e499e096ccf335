import type { Answer } from '../../api/client.ts';
import { t } from './texts.ts';

export type Item = Answer<'get', '/api/v1/governance/inventory'>['items'][number];

export function workspacePath({ kind, id }: Pick<Item, 'kind' | 'id'>): string {
  return `/workspace/${kind}s/${encodeURIComponent(id)}`;
}

export function addressOf({ id, email }: Item['owner']): string {
  return email ?? (id === 'system' ? 'Penstock' : t('gone'));
}
