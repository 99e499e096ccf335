import { type ReactNode, useState } from 'react';
import { useSearchParams } from 'react-router';

import { words } from '../i18n/words.ts';
import { Button } from './button.tsx';
import { Input } from './fields.tsx';

const PAGE_SIZE = 30;

/** A list's search and page, which live in the address. */
export function usePaging(): { query: string; page: number } {
  const [params] = useSearchParams();
  return { query: params.get('query') ?? '', page: Number(params.get('page')) || 1 };
}

export function SearchBox(): ReactNode {
  const [params, setParams] = useSearchParams();
  // The address changes a moment after each key, too late to be the field's value.
  const [initial] = useState(params.get('query') ?? '');
  return (
    <Input
      type="search"
      aria-label={words('search')}
      placeholder={words('search')}
      className="sm:max-w-xs"
      defaultValue={initial}
      onChange={({ target: { value } }) =>
        setParams(value ? { query: value } : {}, { replace: true })
      }
    />
  );
}

export function Pager({ total }: { total: number }): ReactNode {
  const { query, page } = usePaging();
  const [, setParams] = useSearchParams();
  if (page === 1 && total <= PAGE_SIZE) return null;
  const turnTo = (wanted: number): void => setParams({ query, page: String(wanted) });
  const to = Math.min(page * PAGE_SIZE, total);
  return (
    <div className="flex items-center gap-2">
      <span className="text-muted grow tabular-nums">
        {words('range', { from: Math.min((page - 1) * PAGE_SIZE + 1, to), to, total })}
      </span>
      <Button disabled={page === 1} onClick={() => turnTo(page - 1)}>
        {words('previous')}
      </Button>
      <Button disabled={to === total} onClick={() => turnTo(page + 1)}>
        {words('next')}
      </Button>
    </div>
  );
}
