import { Trash2 } from 'lucide-react';
import type { ComponentProps, ReactNode } from 'react';

import { words } from '../../i18n/words.ts';
import type { ActionMenu } from '../../ui/dialog-openers.tsx';
import { FormDialog } from '../../ui/dialog.tsx';
import { Field, Input } from '../../ui/fields.tsx';
import { common } from './texts.ts';

type Action = ComponentProps<typeof ActionMenu>['actions'][number];

export function deletion(
  name: string,
  consequence: string,
  remove: () => Promise<unknown>,
): Action {
  return {
    label: words('delete'),
    icon: Trash2,
    danger: true,
    dialog: (onClose) => (
      <FormDialog
        title={common('deleteOne', { name })}
        description={consequence}
        submit={words('delete')}
        look="danger"
        onSubmit={remove}
        onClose={onClose}
      />
    ),
  };
}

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
