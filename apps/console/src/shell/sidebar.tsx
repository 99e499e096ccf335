import { Blocks, MessageSquare, Settings } from 'lucide-react';
import type { ReactNode } from 'react';
import { Link, NavLink, useLocation } from 'react-router';

import { adminDestinations } from '../admin/routes.ts';
import { chatDestinations, ChatSidebar } from '../chat/routes.ts';
import { useSession } from '../session/session.ts';
import { classes } from '../ui/classes.ts';
import { workspaceDestinations } from '../workspace/routes.ts';
import { Brand } from './brand.tsx';
import { t } from './texts.ts';
import { UserMenu } from './user-menu.tsx';

const ROW =
  'text-muted hover:bg-hover hover:text-ink flex h-8 shrink-0 items-center gap-2 rounded-md px-2 font-medium';
const AREAS = [
  { prefix: '/', label: t('chat'), icon: MessageSquare, destinations: chatDestinations },
  {
    prefix: '/workspace',
    label: t('workspace'),
    icon: Blocks,
    destinations: workspaceDestinations,
  },
  { prefix: '/admin', label: t('admin'), icon: Settings, destinations: adminDestinations },
];

/** The pages of the present area, and below them the way to the others. */
export function Sidebar(): ReactNode {
  const { role } = useSession();
  const { pathname } = useLocation();
  const areas = AREAS.map((area) => ({
    ...area,
    destinations: area.destinations.filter(({ roles }) => roles.includes(role)),
  })).filter(({ destinations }) => destinations.length > 0);
  const present = areas.findLast(({ prefix }) => pathname.startsWith(prefix)) ?? areas[0];

  return (
    <nav
      aria-label={t('navigation')}
      className="bg-panel flex h-full w-60 flex-col gap-2 border-r p-2"
    >
      <Link to="/" className="rounded-md p-2">
        <Brand />
      </Link>
      <div className="flex min-h-0 grow flex-col gap-0.5 overflow-y-auto p-0.5">
        {present?.destinations.map(({ to, label, icon: Icon }) => (
          <NavLink
            key={to}
            to={to}
            end={to === '/'}
            className={classes(ROW, 'aria-[current=page]:bg-hover aria-[current=page]:text-ink')}
          >
            <Icon className="size-4" />
            {label}
          </NavLink>
        ))}
        {present?.prefix === '/' && <ChatSidebar />}
      </div>
      <div className="grid gap-0.5 border-t px-0.5 pt-2">
        {areas.map(({ prefix, label, icon: Icon, destinations }) => (
          <Link
            key={prefix}
            to={destinations[0]!.to}
            className={classes(ROW, prefix === present?.prefix && 'text-ink')}
          >
            <Icon className={classes('size-4', prefix === present?.prefix && 'text-accent')} />
            {label}
          </Link>
        ))}
        <UserMenu />
      </div>
    </nav>
  );
}
