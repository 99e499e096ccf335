import type { ReactNode } from 'react';

import { words } from '../../i18n/words.ts';
import { FormDialog } from '../../ui/dialog.tsx';
import { Field, Input, Textarea } from '../../ui/fields.tsx';
import { t } from './texts.ts';

type Labels = Record<'name' | 'description', string>;

interface BaseDialogProps {
  base?: Labels;
  onSubmit: (labels: Labels) => Promise<unknown>;
  onClose: () => void;
}

export function BaseDialog({ base, ...dialog }: BaseDialogProps): ReactNode {
  return (
    <FormDialog title={base?.name ?? t('new')} submit={words(base ? 'save' : 'create')} {...dialog}>
      <Field label={words('name')}>
        <Input name="name" required defaultValue={base?.name} />
      </Field>
      <Field label={words('description')}>
        <Textarea name="description" defaultValue={base?.description} />
      </Field>
    </FormDialog>
  );
}
