import type { ReactNode } from 'react';

import { CheckList } from '../ui/check-list.tsx';
import { Field, Input, Select, Switch, Textarea } from '../ui/fields.tsx';
import { type FormField, type Option, STORED_SECRET } from './fields.ts';
import { t } from './texts.ts';

interface ControlProps {
  field: FormField;
  draft: unknown;
  /** What it held before any edit. */
  original: unknown;
  onChange: (draft: unknown) => void;
}

const INPUT_TYPES = new Map([
  ['email', 'email'],
  ['uri', 'url'],
  ['date', 'date'],
]);

export function FieldControl(props: ControlProps): ReactNode {
  const { field, draft, onChange } = props;
  const { label, control, schema } = field;
  if (control === 'multiselect') {
    const chosen = [draft].flat();
    const options = including(field.options, chosen);
    return (
      <CheckList
        label={label}
        hint={schema.description}
        options={options.map((option, at) => ({ id: String(at), name: option.label }))}
        chosen={chosen.map((one) => String(options.findIndex(({ value }) => value === one)))}
        onChange={(places) => onChange(places.map((at) => options[Number(at)]!.value))}
      />
    );
  }
  return (
    <Field label={label} hint={schema.description} inline={control === 'switch'}>
      {inputFor(props)}
    </Field>
  );
}

function inputFor({ field, draft, original, onChange }: ControlProps): React.JSX.Element {
  const { control, schema, isRequired } = field;
  if (control === 'switch') return <Switch checked={draft === true} onCheckedChange={onChange} />;
  if (control === 'select') {
    const options = including(field.options, [draft]);
    const place = options.findIndex(({ value }) => value === draft);
    const labels = Object.fromEntries(options.map(({ label }, at) => [`at ${at}`, label]));
    const mayBeUnset = place < 0 || (!isRequired && schema.default == null);
    return (
      <Select
        required={isRequired}
        options={{ ...(mayBeUnset && { '': t('unset') }), ...labels }}
        value={place < 0 ? '' : `at ${place}`}
        onChange={({ target }) => onChange(options[Number.parseInt(target.value.slice(3))]?.value)}
      />
    );
  }

  const text = {
    required: isRequired,
    value: draft as string,
    onChange: ({ target }: { target: { value: string } }) => onChange(target.value),
  };
  // A URL with credentials is a secret too, whatever its field is called.
  if (control === 'secret' || original === STORED_SECRET) {
    const isStored = original === STORED_SECRET;
    return (
      <Input
        type="password"
        autoComplete="new-password"
        required={isRequired && !isStored}
        placeholder={isStored ? t('stored') : t('unset')}
        value={draft === STORED_SECRET ? '' : text.value}
        onChange={({ target }) => onChange(target.value || (isStored ? original : ''))}
      />
    );
  }
  if (control === 'number') {
    const step = schema.type === 'integer' ? 1 : 'any';
    return <Input type="number" step={step} min={schema.minimum} max={schema.maximum} {...text} />;
  }
  if (control === 'color') return <Input type="color" className="w-16 px-1" {...text} />;
  if (control === 'lines') return <Textarea placeholder={t('onePerLine')} {...text} />;
  if (control === 'json') return <Textarea className="font-mono" placeholder="JSON" {...text} />;
  const type = INPUT_TYPES.get(schema.format ?? '');
  return type ? (
    <Input type={type} {...text} />
  ) : (
    <Textarea rows={1} className="min-h-8 resize-none" {...text} />
  );
}

/** A value that is no longer offered still shows, so that it is not lost unseen. */
function including(options: Option[], values: unknown[]): Option[] {
  const others = values.filter((one) => one != null && !options.some(({ value }) => value === one));
  return [...options, ...others.map((value) => ({ value, label: String(value) }))];
}
