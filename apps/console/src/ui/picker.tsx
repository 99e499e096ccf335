import { Command } from 'cmdk';
import { Check } from 'lucide-react';
import { Popover as Radix } from 'radix-ui';
import { type ReactElement, type ReactNode, useState } from 'react';

import { words } from '../i18n/words.ts';
import { classes } from './classes.ts';
import { FLOATING, MENU_ROW } from './menu.tsx';

interface PopoverProps extends Pick<Radix.PopoverProps, 'open' | 'onOpenChange'> {
  label: string;
  trigger: ReactElement;
  children: ReactNode;
}

export function Popover({ label, trigger, children, ...state }: PopoverProps): ReactNode {
  return (
    <Radix.Root {...state}>
      <Radix.Trigger asChild>{trigger}</Radix.Trigger>
      <Radix.Portal>
        <Radix.Content
          aria-label={label}
          align="start"
          sideOffset={6}
          collisionPadding={8}
          className={classes(
            FLOATING,
            'max-h-(--radix-popover-content-available-height) w-88 max-w-[calc(100vw-1rem)] overflow-y-auto',
          )}
        >
          {children}
        </Radix.Content>
      </Radix.Portal>
    </Radix.Root>
  );
}

export interface Choice {
  id: string;
  name: string;
  hint?: string;
}

interface PickerProps<One> extends Omit<PopoverProps, 'children'> {
  choices: One[];
  chosen?: string;
  onChoose: (choice: One) => void;
  /** Given if the server does the searching. */
  onSearch?: (text: string) => void;
  /** Shown instead of "Nothing matches". */
  empty?: string;
}

/** One choice from a list that can be searched. */
export function Picker<One extends Choice>(props: PickerProps<One>): ReactNode {
  const { label, trigger, choices, chosen, onChoose, onSearch, empty } = props;
  const [open, setOpen] = useState(false);
  const toggle = (wanted: boolean): void => {
    setOpen(wanted);
    if (wanted) onSearch?.('');
  };
  return (
    <Popover label={label} trigger={trigger} open={open} onOpenChange={toggle}>
      <Command label={label} defaultValue={chosen} shouldFilter={!onSearch}>
        <Command.Input
          placeholder={words('search')}
          onValueChange={onSearch}
          className="placeholder:text-muted mb-1 h-9 w-full border-b px-2 outline-none"
        />
        <Command.Empty className="text-muted p-4 text-center">
          {empty ?? words('noMatch')}
        </Command.Empty>
        <Command.List label={label} className="max-h-72 overflow-y-auto">
          {choices.map((choice) => (
            <Command.Item
              key={choice.id}
              value={choice.id}
              keywords={[choice.name]}
              onSelect={() => {
                setOpen(false);
                onChoose(choice);
              }}
              className={classes(
                MENU_ROW,
                'data-[selected=true]:bg-hover py-1.5 data-disabled:opacity-100',
              )}
            >
              <span className="grid grow">
                <span className="truncate">{choice.name}</span>
                {choice.hint && <span className="text-muted truncate text-xs">{choice.hint}</span>}
              </span>
              {choice.id === chosen && <Check className="size-4 shrink-0" />}
            </Command.Item>
          ))}
        </Command.List>
      </Command>
    </Popover>
  );
}
