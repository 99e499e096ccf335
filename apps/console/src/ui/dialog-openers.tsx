import type { LucideIcon } from 'lucide-react';
import { type ComponentProps, type ReactNode, useState } from 'react';

import { Button } from './button.tsx';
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

/** What can be done to a row. Each action runs at once, or opens its dialog. */
export function ActionMenu({ actions }: { actions: Action[] }): ReactNode {
  const [chosen, setChosen] = useState<Action>();
  return (
    <>
      <Menu>
        {actions.map((action) => (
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
