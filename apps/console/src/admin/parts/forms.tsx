import type { ReactNode } from 'react';

import { Field, Input } from '../../ui/fields.tsx';
import { common } from './texts.ts';

/** Its fields stay in the form while it is folded. */
export function Advanced({ children }: { children: ReactNode }): ReactNode {
  return (
    <details>
      <summary className="text-muted hover:text-ink w-fit rounded font-medium">
        {common('advanced')}
      </summary>
      <div className="mt-4 grid grid-cols-1 gap-4">{children}</div>
    </details>
  );
}

/** A stored key arrives as a placeholder, and sending that back keeps it. */
export function KeyField({ stored }: { stored?: string | null }): ReactNode {
  return (
    <Field label={common('key')} hint={common('keyHint')}>
      <Input
        name="key"
        type="password"
        autoComplete="new-password"
        defaultValue={stored ?? ''}
        onFocus={({ target }) => target.select()}
      />
    </Field>
  );
}
