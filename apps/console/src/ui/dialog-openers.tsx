import { type LucideIcon, Trash2 } from 'lucide-react';
import { type ComponentProps, type ReactElement, type ReactNode, useState } from 'react';

import { words } from '../i18n/words.ts';
import { Button } from './button.tsx';
import { FormDialog } from './dialog.tsx';
import { Menu, MenuItem } from './menu.tsx';

type Opens = (onClose: () => void) => ReactNode;

export function DialogButton({
  dialog,
  ...button
}: ComponentProps<typeof Button> & { dialog: Opens }): ReactNode {
  const [isOpen, setOpen] = useState(false);
  return (
    <>
      <Button {...button} onClick={() => setOpen(true)} />
      {isOpen && dialog(() => setOpen(false))}
    </>
  );
}

interface Action {
  label: string;
  icon: LucideIcon;
  danger?: boolean;
  dialog?: Opens;
  run?: () => unknown;
}

/** An action that first says what it will do, and asks. */
export function deletion(
  name: string,
  consequence: string,
  remove: () => Promise<unknown>,
  { label = words('delete'), title = words('deleteOne', { name }) } = {},
): Action {
  return {
    label,
    icon: Trash2,
    danger: true,
    dialog: (onClose) => (
      <FormDialog
        title={title}
        description={consequence}
        submit={label}
        look="danger"
        onSubmit={remove}
        onClose={onClose}
      />
    ),
  };
}

interface ActionMenuProps {
  trigger?: ReactElement;
  /** Those that are false are left out. */
  actions: (Action | false)[];
}

/** What can be done to a row. Each action runs at once, or opens its dialog. */
export function ActionMenu({ trigger, actions }: ActionMenuProps): ReactNode {
  const [chosen, setChosen] = useState<Action>();
  const offered = actions.filter((action) => action !== false);
  if (offered.length === 0) return null;
  return (
    <>
      <Menu trigger={trigger}>
        {offered.map((action) => (
          <MenuItem
            key={action.label}
            icon={action.icon}
            danger={action.danger}
            onSelect={() => (action.run ? action.run() : setChosen(action))}
          >
            {action.label}
          </MenuItem>
        ))}
      </Menu>
      {chosen?.dialog?.(() => setChosen(undefined))}
    </>
  );
}
