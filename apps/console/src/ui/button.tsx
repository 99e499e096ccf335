import { LoaderCircle, type LucideIcon } from 'lucide-react';
import type { ComponentProps, ReactNode } from 'react';
import { Link } from 'react-router';

import { classes } from './classes.ts';

const LOOKS = {
  primary:
    'bg-accent text-on-accent hover:bg-[color-mix(in_oklab,var(--color-accent),var(--color-ink)_15%)]',
  plain: 'bg-raised hover:bg-hover border shadow-xs',
  quiet: 'text-muted hover:bg-hover hover:text-ink',
  danger: 'bg-raised text-danger hover:bg-danger/10 border shadow-xs',
};

interface Appearance {
  look?: keyof typeof LOOKS;
  icon?: LucideIcon;
}

function buttonClasses(look: keyof typeof LOOKS, className?: string): string {
  return classes(
    'inline-flex h-8 shrink-0 items-center justify-center gap-1.5 rounded-md px-3 font-medium whitespace-nowrap transition-colors disabled:opacity-50',
    LOOKS[look],
    className,
  );
}

type ButtonProps = ComponentProps<'button'> & Appearance & { busy?: boolean };

export function Button(props: ButtonProps): ReactNode {
  const { look = 'plain', icon, busy, className, children, disabled, ...rest } = props;
  const Icon = busy ? LoaderCircle : icon;
  return (
    <button
      type="button"
      {...rest}
      disabled={disabled || busy}
      className={buttonClasses(look, className)}
    >
      {Icon && <Icon className={classes('size-4', busy && 'animate-spin')} />}
      {children}
    </button>
  );
}

export function IconButton({
  label,
  className,
  ...rest
}: ButtonProps & { icon: LucideIcon; label: string }): ReactNode {
  return (
    <Button
      look="quiet"
      aria-label={label}
      title={label}
      className={classes('w-8 px-0', className)}
      {...rest}
    />
  );
}

export function LinkButton(props: ComponentProps<typeof Link> & Appearance): ReactNode {
  const { look = 'plain', icon: Icon, className, children, ...rest } = props;
  return (
    <Link {...rest} className={buttonClasses(look, className)}>
      {Icon && <Icon className="size-4" />}
      {children}
    </Link>
  );
}
