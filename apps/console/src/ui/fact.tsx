import type { ReactNode } from 'react';

/** One entry of a `<dl>`. */
export function Fact({ name, children }: { name: string; children: ReactNode }): ReactNode {
  return (
    <div className="grid content-start gap-0.5 wrap-anywhere *:last:*:text-inherit">
      <dt className="text-muted text-xs">{name}</dt>
      <dd>{children}</dd>
    </div>
  );
}
