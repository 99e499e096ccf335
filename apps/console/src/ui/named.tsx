import type { ReactNode } from 'react';
import { Link } from 'react-router';

import { classes } from './classes.ts';

interface NamedProps {
  name: string;
  to?: string;
  /** Cuts what stands below the name to one line. */
  brief?: boolean;
  children?: ReactNode;
}

/** A row's name, with a quieter line below it. */
export function Named({ name, to, brief, children }: NamedProps): ReactNode {
  return (
    <div className="grid min-w-24 justify-items-start wrap-anywhere">
      {to ? (
        <Link to={to} className="rounded font-medium hover:underline">
          {name}
        </Link>
      ) : (
        <span className="font-medium">{name}</span>
      )}
      {children && children !== name && (
        <span className={classes('text-muted text-xs', brief && 'line-clamp-1')}>{children}</span>
      )}
    </div>
  );
}
