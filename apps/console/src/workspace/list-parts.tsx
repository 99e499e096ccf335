import type { ReactNode } from 'react';
import { Link } from 'react-router';

import { words } from '../i18n/words.ts';
import { Input } from '../ui/fields.tsx';

/** The first cell of a row. */
export function Named({
  name,
  to,
  children,
}: {
  name: string;
  to?: string;
  children?: ReactNode;
}): ReactNode {
  return (
    <div className="grid justify-items-start wrap-anywhere">
      {to ? (
        <Link to={to} className="rounded font-medium hover:underline">
          {name}
        </Link>
      ) : (
        <span className="font-medium">{name}</span>
      )}
      <span className="text-muted line-clamp-1 text-xs">{children}</span>
    </div>
  );
}

export function SearchBox({
  value,
  onChange,
}: {
  value: string;
  onChange: (text: string) => void;
}): ReactNode {
  return (
    <Input
      type="search"
      aria-label={words('search')}
      placeholder={words('search')}
      className="sm:max-w-72"
      value={value}
      onChange={({ target }) => onChange(target.value)}
    />
  );
}

export function matches(search: string, ...texts: string[]): boolean {
  return texts.join('\n').toLowerCase().includes(search.trim().toLowerCase());
}

/** `meta` is whatever was posted. */
export function descriptionOf({ meta }: { meta: Record<string, unknown> }): string {
  return typeof meta['description'] === 'string' ? meta['description'] : '';
}
