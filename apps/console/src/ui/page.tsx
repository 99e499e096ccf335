import type { ReactNode } from 'react';
import { NavLink } from 'react-router';

import { classes } from './classes.ts';

interface Heading {
  title: string;
  description?: ReactNode;
  actions?: ReactNode;
  children?: ReactNode;
}

export function Page({
  title,
  description,
  actions,
  wide,
  children,
}: Heading & { wide?: boolean }): ReactNode {
  return (
    <div
      className={classes(
        'mx-auto grid w-full grid-cols-1 content-start gap-6 p-4 sm:p-8',
        wide ? 'max-w-7xl' : 'max-w-5xl',
      )}
    >
      <title>{`${title} · Penstock`}</title>
      <Header description={description} actions={actions}>
        <h1 className="text-xl font-semibold tracking-tight">{title}</h1>
      </Header>
      {children}
    </div>
  );
}

export function Section({ title, description, actions, children }: Heading): ReactNode {
  return (
    <section className="grid grid-cols-1 content-start gap-3">
      <Header description={description} actions={actions}>
        <h2 className="font-semibold">{title}</h2>
      </Header>
      {children}
    </section>
  );
}

function Header({ description, actions, children }: Omit<Heading, 'title'>): ReactNode {
  return (
    <header className="flex flex-wrap items-start justify-between gap-3">
      <div className="grid min-w-0 grow basis-64 gap-1 wrap-anywhere">
        {children}
        {description && <div className="text-muted max-w-2xl">{description}</div>}
      </div>
      {actions && <div className="flex flex-wrap items-center gap-2">{actions}</div>}
    </header>
  );
}

/** Each tab is a child route. `tabs` gives the label of each relative path. */
export function Tabs({ label, tabs }: { label: string; tabs: Record<string, string> }): ReactNode {
  return (
    <nav aria-label={label} className="flex gap-5 overflow-x-auto border-b">
      {Object.entries(tabs).map(([to, name]) => (
        <NavLink
          key={to}
          to={to}
          end={to === '.'}
          className="text-muted hover:text-ink aria-[current=page]:border-ink aria-[current=page]:text-ink border-b-2 border-transparent py-2 font-medium whitespace-nowrap -outline-offset-2"
        >
          {name}
        </NavLink>
      ))}
    </nav>
  );
}
