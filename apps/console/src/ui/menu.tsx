import { Check, Ellipsis, type LucideIcon } from 'lucide-react';
import { DropdownMenu as Radix } from 'radix-ui';
import type { ReactElement, ReactNode } from 'react';

import { words } from '../i18n/words.ts';
import { IconButton } from './button.tsx';
import { classes } from './classes.ts';

export const FLOATING = 'bg-raised z-50 rounded-lg border p-1 shadow-lg';
export const MENU_ROW =
  'data-highlighted:bg-hover flex min-h-8 cursor-default items-center gap-2 rounded-md px-2 outline-none data-disabled:opacity-50';

/** With no `trigger`, it opens from three dots. */
export function Menu({
  trigger,
  children,
}: {
  trigger?: ReactElement;
  children: ReactNode;
}): ReactNode {
  return (
    <Radix.Root modal={false}>
      <Radix.Trigger asChild>
        {trigger ?? <IconButton icon={Ellipsis} label={words('actions')} />}
      </Radix.Trigger>
      <Radix.Portal>
        <Radix.Content
          align="end"
          sideOffset={4}
          collisionPadding={8}
          className={classes(
            FLOATING,
            'max-h-(--radix-dropdown-menu-content-available-height) min-w-48 overflow-y-auto',
          )}
        >
          {children}
        </Radix.Content>
      </Radix.Portal>
    </Radix.Root>
  );
}

export function MenuItem(
  props: Radix.DropdownMenuItemProps & { icon?: LucideIcon; danger?: boolean },
): ReactNode {
  const { icon: Icon, danger, children, ...rest } = props;
  return (
    <Radix.Item {...rest} className={classes(MENU_ROW, danger && 'text-danger')}>
      {Icon && <Icon className={classes('size-4', !danger && 'text-muted')} />}
      {children}
    </Radix.Item>
  );
}

interface ChoiceProps {
  label: string;
  options: Record<string, string>;
  value: string;
  onChange: (value: string) => void;
}

export function MenuChoice({ label, options, value, onChange }: ChoiceProps): ReactNode {
  return (
    <Radix.RadioGroup aria-label={label} value={value} onValueChange={onChange}>
      <Radix.Label className="text-muted px-2 py-1 text-xs">{label}</Radix.Label>
      {Object.entries(options).map(([each, name]) => (
        <Radix.RadioItem key={each} value={each} className={MENU_ROW}>
          {name}
          <Radix.ItemIndicator className="ml-auto">
            <Check className="size-4" />
          </Radix.ItemIndicator>
        </Radix.RadioItem>
      ))}
    </Radix.RadioGroup>
  );
}

export function MenuSeparator(): ReactNode {
  return <Radix.Separator className="bg-line -mx-1 my-1 h-px" />;
}
