import type { ReactNode } from 'react';

import { Checkbox } from './fields.tsx';

interface CheckListProps {
  label: string;
  hint?: string;
  options: { id: string; name: string }[];
  chosen: string[];
  onChange: (chosen: string[]) => void;
}

/** Any number of a few options. */
export function CheckList({ label, hint, options, chosen, onChange }: CheckListProps): ReactNode {
  const toggle = (id: string): void =>
    onChange(chosen.includes(id) ? chosen.filter((one) => one !== id) : [...chosen, id]);
  return (
    <fieldset className="grid min-w-0 gap-1.5">
      <legend className="mb-1.5 font-medium">{label}</legend>
      <div className="flex flex-wrap gap-x-5 gap-y-2">
        {options.map(({ id, name }) => (
          <label key={id} className="flex items-center gap-2 wrap-anywhere">
            <Checkbox checked={chosen.includes(id)} onChange={() => toggle(id)} />
            {name}
          </label>
        ))}
      </div>
      {hint && <p className="text-muted text-xs">{hint}</p>}
    </fieldset>
  );
}
