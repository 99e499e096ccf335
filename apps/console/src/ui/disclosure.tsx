import { ChevronRight } from 'lucide-react';
import { type ReactNode, useState } from 'react';

/** A line that opens. What is inside is drawn only then. */
export function Disclosure({
  summary,
  children,
}: {
  summary: ReactNode;
  children: ReactNode;
}): ReactNode {
  const [isOpen, setOpen] = useState(false);
  return (
    <details
      className="min-w-0"
      onToggle={(event) =>
        event.target === event.currentTarget && setOpen(event.currentTarget.open)
      }
    >
      <summary className="text-muted hover:text-ink flex w-fit max-w-full list-none items-center gap-1.5 rounded py-0.5 text-sm">
        {summary}
        <ChevronRight className={`size-3.5 shrink-0 ${isOpen ? 'rotate-90' : ''}`} />
      </summary>
      {isOpen && (
        <div className="mt-1.5 mb-1 ml-2 grid grid-cols-1 gap-2 border-l pl-3.5">{children}</div>
      )}
    </details>
  );
}
