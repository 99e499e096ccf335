import { Undo2 } from 'lucide-react';
import { type ReactNode, useState } from 'react';

import { IconButton } from '../ui/button.tsx';
import { Form, type FormProps } from '../ui/form.tsx';
import { FieldControl } from './control.tsx';
import { draftOf, fieldsOf, type FormField, valueOf } from './fields.ts';
import { t } from './texts.ts';

type Values = Record<string, unknown>;

export interface SchemaFormProps extends Omit<FormProps<never>, 'onSubmit'> {
  /** The JSON Schema of an object. */
  schema: object;
  /** What is stored. Given this, a field can be returned to its default. */
  stored?: Values;
  /** `values` has all that is filled in. `changes` has what was edited, with null for a default. */
  onSubmit: (values: Values, changes: Values) => Promise<unknown>;
}

const DEFAULT = Symbol('default');

export function SchemaForm(props: SchemaFormProps): ReactNode {
  const { schema, stored, onSubmit, children, ...form } = props;
  const [edits, setEdits] = useState(new Map<string, unknown>());
  const rows = fieldsOf(schema).map((field) => {
    const kept = stored && Object.hasOwn(stored, field.name) ? stored[field.name] : undefined;
    const edit = edits.get(field.name);
    const isEdited = edits.has(field.name);
    const isDefault = isEdited ? edit === DEFAULT : kept === undefined;
    const original = draftOf(field, (isDefault ? undefined : kept) ?? field.schema.default);
    const draft = isEdited && !isDefault ? edit : original;
    return { field, original, draft, isEdited, isDefault };
  });
  const edit = ({ name }: FormField, draft: unknown): void =>
    setEdits(new Map(edits).set(name, draft));

  const submit = async (): Promise<void> => {
    const [values, changes]: [Values, Values] = [{}, {}];
    for (const { field, draft, isEdited, isDefault } of rows) {
      const value = parsed(field, field.control === 'switch' ? draft === true : draft);
      if (value !== null && value !== '') values[field.name] = value;
      if (isEdited) changes[field.name] = isDefault ? null : value;
    }
    await onSubmit(values, changes);
  };

  return (
    <Form {...form} onSubmit={submit}>
      {rows.map(({ field, draft, original, isDefault }) => (
        <div key={field.name} className="relative">
          <FieldControl {...{ field, draft, original }} onChange={(next) => edit(field, next)} />
          {stored && !isDefault && !field.isRequired && (
            <IconButton
              icon={Undo2}
              label={t('reset', { label: field.label })}
              className="absolute -top-0.5 right-0 size-6"
              onClick={() => edit(field, DEFAULT)}
            />
          )}
        </div>
      ))}
      {children}
    </Form>
  );
}

function parsed(field: FormField, draft: unknown): unknown {
  try {
    return valueOf(field, draft);
  } catch {
    throw new Error(t('badJson', { label: field.label }));
  }
}
