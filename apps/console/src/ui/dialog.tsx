import { X } from 'lucide-react';
import { Dialog as Radix } from 'radix-ui';
import { type ReactNode, useState } from 'react';

import { words } from '../i18n/words.ts';
import { Button, IconButton } from './button.tsx';
import { classes } from './classes.ts';
import { Form, type FormProps } from './form.tsx';

interface DialogProps {
  title: string;
  description?: ReactNode;
  wide?: boolean;
  onClose: () => void;
  children?: ReactNode;
}

/** Open for as long as it is rendered. */
export function Dialog({ title, description, wide, onClose, children }: DialogProps): ReactNode {
  const [opener] = useState(focusedControl);
  return (
    <Radix.Root open onOpenChange={onClose}>
      <Radix.Portal>
        <Radix.Overlay className="bg-scrim fixed inset-0 z-40 grid items-start justify-items-center overflow-y-auto p-3 sm:pt-[10vh]">
          <Radix.Content
            {...(!description && { 'aria-describedby': undefined })}
            onCloseAutoFocus={() => document.activeElement === document.body && opener?.focus()}
            className={classes(
              'bg-raised relative grid w-full grid-cols-1 gap-4 rounded-xl border p-5 shadow-xl',
              wide ? 'max-w-3xl' : 'max-w-md',
            )}
          >
            <header className="grid gap-1 pr-8 wrap-anywhere">
              <Radix.Title className="text-base font-semibold">{title}</Radix.Title>
              {description && (
                <Radix.Description className="text-muted whitespace-pre-wrap">
                  {description}
                </Radix.Description>
              )}
            </header>
            {children}
            <IconButton
              icon={X}
              label={words('close')}
              onClick={onClose}
              className="absolute top-3.5 right-3"
            />
          </Radix.Content>
        </Radix.Overlay>
      </Radix.Portal>
    </Radix.Root>
  );
}

/** A menu closes as its dialog opens, so its button stands in for its item. */
function focusedControl(): HTMLElement | null {
  const focused = document.activeElement as HTMLElement | null;
  const button = focused?.closest('[role=menu]')?.getAttribute('aria-labelledby');
  return button ? document.getElementById(button) : focused;
}

/** Closes once it has been submitted. With no fields, it is a confirmation. */
export function FormDialog<Name extends string>(
  props: DialogProps & Omit<FormProps<Name>, 'onDone' | 'buttons'>,
): ReactNode {
  const { title, description, wide, onClose, ...form } = props;
  return (
    <Dialog {...{ title, description, wide, onClose }}>
      <Form
        {...form}
        onDone={onClose}
        buttons={<Button onClick={onClose}>{words('cancel')}</Button>}
      />
    </Dialog>
  );
}
