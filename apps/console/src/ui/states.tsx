import { CircleAlert, type LucideIcon } from 'lucide-react';
import type { ReactNode } from 'react';

import { words } from '../i18n/words.ts';
import { Button } from './button.tsx';

interface EmptyProps {
  icon: LucideIcon;
  title: string;
  /** What belongs here, or how to get some. */
  children?: ReactNode;
  action?: ReactNode;
}

export function Empty({ icon: Icon, title, children, action }: EmptyProps): ReactNode {
  return (
    <div className="grid justify-items-center gap-1 rounded-lg border border-dashed px-6 py-14 text-center">
      <Icon className="text-muted mb-2 size-6" strokeWidth={1.5} />
      <p className="font-medium">{title}</p>
      {children && <p className="text-muted max-w-md wrap-anywhere">{children}</p>}
      {action && <div className="mt-3">{action}</div>}
    </div>
  );
}

export function Loading(): ReactNode {
  return (
    <output aria-label={words('loading')} className="grid gap-2 motion-safe:animate-pulse">
      {[1, 0.7, 0.4].map((opacity) => (
        <span key={opacity} style={{ opacity }} className="bg-hover h-10 rounded-md" />
      ))}
    </output>
  );
}

export function Failure({ error, retry }: { error: unknown; retry: () => unknown }): ReactNode {
  return (
    <div role="alert">
      <Empty
        icon={CircleAlert}
        title={words('failed')}
        action={<Button onClick={() => void retry()}>{words('retry')}</Button>}
      >
        {error instanceof Error ? error.message : String(error)}
      </Empty>
    </div>
  );
}

interface LoadedProps<Data> {
  query: { data: Data | undefined; error: unknown; refetch: () => unknown };
  children: (data: Data) => ReactNode;
}

/** Stands in for a query's data until that is there. */
export function Loaded<Data>({ query, children }: LoadedProps<Data>): ReactNode {
  if (query.data !== undefined) return children(query.data);
  return query.error ? <Failure error={query.error} retry={query.refetch} /> : <Loading />;
}
