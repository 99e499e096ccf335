import { Plus, X } from 'lucide-react';
import type { ReactNode } from 'react';

import { words } from '../../i18n/words.ts';
import { Button, IconButton } from '../../ui/button.tsx';
import { Picker } from '../../ui/picker.tsx';
import { t } from './texts.ts';

interface ChosenListProps<One> {
  label: string;
  choices: NoInfer<One>[];
  chosen: One[];
  onChange: (chosen: One[]) => void;
  onSearch?: (text: string) => void;
}

/** Any number from a long list. One that has lost its name shows by its id. */
export function ChosenList<One extends { id: string; name?: string }>(
  props: ChosenListProps<One>,
): ReactNode {
  const { label, choices, chosen, onChange, onSearch } = props;
  const others = choices.filter(({ id }) => !chosen.some((one) => one.id === id));
  return (
    <fieldset className="flex min-w-0 flex-wrap content-start gap-1.5">
      <legend className="mb-1.5 font-medium">{label}</legend>
      {chosen.map(({ id, name = id }) => (
        <span key={id} className="bg-hover flex h-7 max-w-full items-center rounded-md pl-2">
          <span className="truncate">{name}</span>
          <IconButton
            icon={X}
            label={t('removeOne', { name })}
            className="size-7"
            onClick={() => onChange(chosen.filter((one) => one.id !== id))}
          />
        </span>
      ))}
      <Picker
        label={label}
        trigger={
          <Button icon={Plus} className="h-7 px-2" aria-label={t('addTo', { list: label })}>
            {words('add')}
          </Button>
        }
        choices={others.map((one) => ({ id: one.id, name: one.name ?? one.id, one }))}
        onSearch={onSearch}
        onChoose={({ one }) => onChange([...chosen, one])}
      />
    </fieldset>
  );
}
