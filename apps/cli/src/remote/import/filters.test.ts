import type { Result } from '@penstock/api/imports';
import { expect, test } from 'vitest';

import { lostFilters } from './filters.ts';

const guard = { id: 'guard', type: 'filter', is_active: 1, is_global: 1 };
const failed = { outcome: 'failed' } as const;
const unfinished = { outcome: 'kept', unfinished: true } as const;

test.each<[string, boolean, object, Pick<Result, 'outcome' | 'unfinished'>, object?]>([
  ['did not load', true, {}, failed],
  ['is saved, and off', true, {}, failed, { is_active: false }],
  ['is on, but no longer global', true, {}, unfinished, { is_global: false }],
  ['gave way to a pipe with its id', true, {}, unfinished, { type: 'pipe' }],
  ['was finished by hand', false, {}, unfinished, {}],
  ['failed to update, and runs as before', false, {}, failed, {}],
  ['moved, and was then switched off', false, {}, { outcome: 'unchanged' }, { is_active: false }],
  ['was off in Open WebUI', false, { is_active: 0 }, failed],
])('a filter that %s is lost: %s', (_, isLost, there, result, here) => {
  const present = here ? [{ ...guard, ...here }] : [];
  const lost = lostFilters(
    [{ ...guard, ...there }],
    [{ id: 'guard', notes: [], ...result }],
    present,
  );
  expect(lost).toEqual(isLost ? [{ id: 'guard', isGlobal: true }] : []);
});
