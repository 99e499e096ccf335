import type { ReactNode } from 'react';
import { useBeforeUnload, useBlocker } from 'react-router';

import { words } from '../../i18n/words.ts';
import { Button } from '../../ui/button.tsx';
import { Dialog } from '../../ui/dialog.tsx';
import { t } from './texts.ts';

const askFirst = (event: BeforeUnloadEvent): void => event.preventDefault();

/** Asks before the page is left, unless the navigation's state has `discardsDraft`. */
export function DraftGuard(): ReactNode {
  useBeforeUnload(askFirst);
  const blocker = useBlocker(
    ({ nextLocation, historyAction }) =>
      String(historyAction) === 'POP' ||
      !(nextLocation.state as { discardsDraft?: true } | null)?.discardsDraft,
  );
  if (blocker.state !== 'blocked') return null;
  return (
    <Dialog title={t('discardTitle')} description={t('discardHint')} onClose={blocker.reset}>
      <div className="flex justify-end gap-2">
        <Button onClick={blocker.reset}>{words('cancel')}</Button>
        <Button look="danger" onClick={blocker.proceed}>
          {t('discard')}
        </Button>
      </div>
    </Dialog>
  );
}
