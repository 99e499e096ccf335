import { useMutation } from '@tanstack/react-query';
import type { ReactNode } from 'react';

import { words } from '../i18n/words.ts';
import { Button } from './button.tsx';
import { classes } from './classes.ts';
import { Notice } from './notice.tsx';

export interface FormProps<Name extends string> {
  /** Gets the named controls' values. What it throws is shown in the form. */
  onSubmit: (values: Record<Name, string>) => Promise<unknown>;
  /** Runs once the page's data is fresh again. */
  onDone?: () => void;
  submit?: string;
  look?: 'primary' | 'danger';
  /** Beside the submit button, which then moves to the right. */
  buttons?: ReactNode;
  className?: string;
  children?: ReactNode;
}

export function Form<Name extends string>(props: FormProps<Name>): ReactNode {
  const {
    onSubmit,
    onDone,
    submit = words('save'),
    look = 'primary',
    buttons,
    className,
    children,
  } = props;
  const sending = useMutation({
    mutationFn: onSubmit,
    onSuccess: () => onDone?.(),
    meta: { showsError: true },
  });
  return (
    <form
      className={classes('grid grid-cols-1 gap-4', className)}
      onSubmit={(event) => {
        event.preventDefault();
        // React passes a dialog's events on to any form that it was opened from.
        event.stopPropagation();
        sending.mutate(
          Object.fromEntries(new FormData(event.currentTarget)) as Record<Name, string>,
        );
      }}
    >
      {children}
      {sending.error && <Notice tone="danger">{sending.error.message}</Notice>}
      <div className={classes('flex flex-wrap gap-2', buttons && 'justify-end')}>
        {buttons}
        <Button type="submit" look={look} busy={sending.isPending}>
          {submit}
        </Button>
      </div>
    </form>
  );
}
