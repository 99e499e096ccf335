import { Users } from 'lucide-react';
import { type ReactNode, useState } from 'react';

import { Button } from '../ui/button.tsx';
import { FormDialog } from '../ui/dialog.tsx';
import type { Grant } from './grants.ts';
import { SharingEditor } from './sharing-editor.tsx';
import { t } from './texts.ts';

interface ShareButtonProps {
  name: string;
  grants: Grant[];
  onSave: (body: { access_grants: Grant[] }) => Promise<unknown>;
}

export function ShareButton({ name, grants, onSave }: ShareButtonProps): ReactNode {
  const [draft, setDraft] = useState<Grant[]>();
  return (
    <>
      <Button icon={Users} onClick={() => setDraft(grants)}>
        {t('share')}
      </Button>
      {draft && (
        <FormDialog
          title={t('shareOne', { name })}
          onClose={() => setDraft(undefined)}
          onSubmit={() => onSave({ access_grants: draft })}
        >
          <SharingEditor value={draft} onChange={setDraft} />
        </FormDialog>
      )}
    </>
  );
}
