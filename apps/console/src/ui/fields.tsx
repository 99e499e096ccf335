import { Switch as RadixSwitch } from 'radix-ui';
import { cloneElement, type ComponentProps, type ReactElement, type ReactNode, useId } from 'react';

import { classes } from './classes.ts';

const CONTROL =
  'bg-raised border-edge placeholder:text-muted w-full min-w-0 rounded-md border px-2.5 disabled:opacity-60 aria-invalid:border-danger';

export function Input({ className, ...rest }: ComponentProps<'input'>): ReactNode {
  return <input {...rest} className={classes(CONTROL, 'h-8', className)} />;
}

export function Textarea({ className, ...rest }: ComponentProps<'textarea'>): ReactNode {
  return (
    <textarea
      {...rest}
      className={classes(CONTROL, 'field-sizing-content max-h-96 min-h-16 py-1.5', className)}
    />
  );
}

/** `options` gives each value's label. */
export function Select(
  props: ComponentProps<'select'> & { options: Record<string, string> },
): ReactNode {
  const { options, className, ...rest } = props;
  return (
    <select {...rest} className={classes(CONTROL, 'h-8', className)}>
      {Object.entries(options).map(([value, label]) => (
        <option key={value} value={value}>
          {label}
        </option>
      ))}
    </select>
  );
}

export function Checkbox(props: ComponentProps<'input'>): ReactNode {
  return <input type="checkbox" {...props} className="accent-accent size-4 shrink-0" />;
}

export function Switch(props: RadixSwitch.SwitchProps): ReactNode {
  return (
    <RadixSwitch.Root
      {...props}
      className="bg-edge data-[state=checked]:bg-accent h-5 w-8.5 shrink-0 rounded-full p-0.5 transition-colors disabled:opacity-50"
    >
      <RadixSwitch.Thumb className="bg-canvas block size-4 rounded-full shadow-xs transition-transform data-[state=checked]:translate-x-3.5" />
    </RadixSwitch.Root>
  );
}

interface FieldProps {
  label: ReactNode;
  hint?: ReactNode;
  /** For a switch or a checkbox, which stands beside its label. */
  inline?: boolean;
  children: ReactElement<{ id?: string; 'aria-describedby'?: string }>;
}

/** Gives one control its label and its hint. */
export function Field({ label, hint, inline, children }: FieldProps): ReactNode {
  const id = useId();
  const control = cloneElement(children, {
    id,
    'aria-describedby': hint ? `${id}-hint` : undefined,
  });
  return (
    <div
      className={classes(
        'grid content-start gap-x-2.5',
        inline ? 'grid-cols-[auto_1fr] items-center gap-y-0.5' : 'gap-y-1.5',
      )}
    >
      {inline && control}
      <label htmlFor={id} className="font-medium">
        {label}
      </label>
      {!inline && control}
      {hint && (
        <p id={`${id}-hint`} className={classes('text-muted text-xs', inline && 'col-start-2')}>
          {hint}
        </p>
      )}
    </div>
  );
}
