import { Hourglass, PanelLeft } from 'lucide-react';
import { Dialog } from 'radix-ui';
import { type ReactNode, useState } from 'react';
import { Outlet, useLocation } from 'react-router';

import { useSession } from '../session/session.ts';
import { IconButton } from '../ui/button.tsx';
import { Page } from '../ui/page.tsx';
import { Empty } from '../ui/states.tsx';
import { Brand } from './brand.tsx';
import { Sidebar } from './sidebar.tsx';
import { t } from './texts.ts';

export function Shell(): ReactNode {
  const { role } = useSession();
  return (
    <div className="flex h-dvh max-md:flex-col">
      <a
        href="#content"
        className="bg-raised fixed top-2 left-2 z-50 -translate-y-20 rounded-md border px-3 py-2 focus:translate-y-0"
      >
        {t('skip')}
      </a>
      <div className="max-md:hidden">
        <Sidebar />
      </div>
      <PhoneBar />
      <main
        id="content"
        tabIndex={-1}
        className="relative flex min-h-0 min-w-0 grow flex-col overflow-y-auto outline-none"
      >
        {role === 'pending' ? <Pending /> : <Outlet />}
      </main>
    </div>
  );
}

function PhoneBar(): ReactNode {
  // Open at one place in the history, so that following a link closes it.
  const { key } = useLocation();
  const [openAt, setOpenAt] = useState<string>();
  return (
    <header className="flex items-center gap-2 border-b p-2 md:hidden">
      <Dialog.Root open={openAt === key} onOpenChange={(open) => setOpenAt(open ? key : undefined)}>
        <Dialog.Trigger asChild>
          <IconButton icon={PanelLeft} label={t('navigation')} />
        </Dialog.Trigger>
        <Dialog.Portal>
          <Dialog.Overlay className="bg-scrim fixed inset-0 z-30" />
          <Dialog.Content
            aria-describedby={undefined}
            className="fixed inset-y-0 left-0 z-30 shadow-xl"
          >
            <Dialog.Title className="sr-only">{t('navigation')}</Dialog.Title>
            <Sidebar />
          </Dialog.Content>
        </Dialog.Portal>
      </Dialog.Root>
      <Brand />
    </header>
  );
}

function Pending(): ReactNode {
  return (
    <Page title={t('account')}>
      <Empty icon={Hourglass} title={t('pending')}>
        {t('pendingHint')}
      </Empty>
    </Page>
  );
}
