import { Compass } from 'lucide-react';
import type { ReactNode } from 'react';
import { useRouteError } from 'react-router';

import { LinkButton } from '../ui/button.tsx';
import { Empty, Failure } from '../ui/states.tsx';
import { t } from './texts.ts';

const CENTRED = 'm-auto w-full max-w-xl p-4';

/** A reload also mends the usual cause: a page of an older release asks for a script that is gone. */
export function RouteError(): ReactNode {
  return (
    <div className={CENTRED}>
      <Failure error={useRouteError()} retry={() => location.reload()} />
    </div>
  );
}

export function NotFound(): ReactNode {
  return (
    <div className={CENTRED}>
      <Empty
        icon={Compass}
        title={t('notFound')}
        action={<LinkButton to="/">{t('home')}</LinkButton>}
      />
    </div>
  );
}
