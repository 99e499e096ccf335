import type { ReactNode } from 'react';

import { words } from '../i18n/words.ts';
import { Input } from '../ui/fields.tsx';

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
