import { RotateCcw } from 'lucide-react';
import type { ReactNode } from 'react';
import { toast } from 'sonner';

import { http } from '../../api/client.ts';
import { DialogButton } from '../../ui/dialog-openers.tsx';
import { FormDialog } from '../../ui/dialog.tsx';
import { Field, Input } from '../../ui/fields.tsx';
import { t } from './texts.ts';

export function ReplayButton(): ReactNode {
  return (
    <DialogButton
      icon={RotateCcw}
      dialog={(onClose) => (
        <FormDialog
          title={t('replay')}
          description={t('replayHint')}
          submit={t('replay')}
          onSubmit={replay}
          onClose={onClose}
        >
          <Field label={t('from')}>
            <Input name="since" type="datetime-local" required />
          </Field>
        </FormDialog>
      )}
    >
      {t('replay')}
    </DialogButton>
  );
}

async function replay({ since }: { since: string }): Promise<void> {
  const body = { since: new Date(since).toISOString() };
  const from = (await http.POST('/api/v1/audit/replay', { body })).data!.from_sequence;
  if (from === null) throw new Error(t('nothingToReplay'));
  toast.success(t('replaying', { from }));
}
