import type { ReactNode } from 'react';

import { Field, Input } from '../../ui/fields.tsx';
import { Form } from '../../ui/form.tsx';
import { type Fields, record, text } from '../fields.ts';
import { t } from '../texts.ts';

interface ElicitationProps {
  schema: Fields;
  buttons: ReactNode;
  onAnswer: (value: Fields) => void;
}

export default function Elicitation({ schema, buttons, onAnswer }: ElicitationProps): ReactNode {
  return (
    <Form submit={t('send')} buttons={buttons} onSubmit={async (values) => onAnswer(values)}>
      {Object.entries(record(schema.properties)).map(([name, field]) => (
        <Field key={name} label={text(record(field).title) || name}>
          <Input name={name} />
        </Field>
      ))}
    </Form>
  );
}
