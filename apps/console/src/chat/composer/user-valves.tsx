import type { ReactNode } from 'react';

import { words } from '../../i18n/words.ts';
import { ValvesForm } from '../../schema-form/valves-form.tsx';
import { Button } from '../../ui/button.tsx';
import { Dialog } from '../../ui/dialog.tsx';
import { t } from '../texts.ts';

interface UserValvesProps {
  isTool: boolean;
  id: string;
  name: string;
  onClose: () => void;
}

export default function UserValves({ isTool, id, name, onClose }: UserValvesProps): ReactNode {
  const cancel = <Button onClick={onClose}>{words('cancel')}</Button>;
  return (
    <Dialog title={t('valvesOf', { name })} onClose={onClose}>
      <ValvesForm
        own
        kind={isTool ? 'tools' : 'functions'}
        id={id}
        buttons={cancel}
        onDone={onClose}
      />
    </Dialog>
  );
}
