import { ChevronLeft, ChevronRight } from 'lucide-react';
import { type ReactNode, useState } from 'react';

import { IconButton } from '../../ui/button.tsx';
import { t } from './texts.ts';

const PAGE_SIZE = 30;

interface Asked {
  query: string;
  page: number;
}

/** A new search starts from the first page. */
export function usePaging(): {
  asked: Asked;
  search: (query: string) => void;
  turnTo: (page: number) => void;
} {
  const [asked, setAsked] = useState({ query: '', page: 1 });
  return {
    asked,
    search: (query) => setAsked({ query, page: 1 }),
    turnTo: (page) => setAsked({ ...asked, page }),
  };
}

export function Pager({
  page,
  total,
  turnTo,
}: {
  page: number;
  total: number;
  turnTo: (page: number) => void;
}): ReactNode {
  const pages = Math.max(page, Math.ceil(total / PAGE_SIZE));
  if (pages === 1) return null;
  return (
    <div className="text-muted flex items-center justify-end gap-1">
      <span className="mr-2 tabular-nums">{t('pageOf', { page, pages })}</span>
      <IconButton
        icon={ChevronLeft}
        label={t('previous')}
        disabled={page === 1}
        onClick={() => turnTo(page - 1)}
      />
      <IconButton
        icon={ChevronRight}
        label={t('next')}
        disabled={page === pages}
        onClick={() => turnTo(page + 1)}
      />
    </div>
  );
}
