import { list } from '@penstock/message-events';
import { type ReactNode, useState } from 'react';

import { isWebAddress, OutsideLink } from '../../markdown/links.tsx';
import { Dialog } from '../../ui/dialog.tsx';
import { record, records, text } from '../fields.ts';
import { t } from '../texts.ts';

interface Citation {
  name: string;
  url?: string;
  passages: string[];
}

export function Citations({ sources }: { sources: unknown }): ReactNode {
  const [open, setOpen] = useState<Citation>();
  const citations = citationsIn(sources);
  if (citations.length === 0) return null;
  return (
    <>
      <ol aria-label={t('sources')} className="flex flex-wrap gap-1.5">
        {citations.map((citation, at) => (
          <li key={at} className="max-w-full">
            <button
              type="button"
              onClick={() => setOpen(citation)}
              className="bg-panel hover:bg-hover flex h-6 max-w-64 items-center gap-1.5 rounded-md border px-2 text-xs"
            >
              <span className="text-muted tabular-nums">{at + 1}</span>
              <span className="truncate">{citation.name}</span>
            </button>
          </li>
        ))}
      </ol>
      {open && (
        <Dialog wide title={open.name} onClose={() => setOpen(undefined)}>
          {open.url && <OutsideLink href={open.url}>{open.url}</OutsideLink>}
          {open.passages.length === 0 && <p className="text-muted">{t('noPassage')}</p>}
          {open.passages.map((passage, at) => (
            <blockquote key={at} className="border-l-2 pl-3 wrap-anywhere whitespace-pre-wrap">
              {passage}
            </blockquote>
          ))}
        </Dialog>
      )}
    </>
  );
}

/** Passages from one place count as one citation. */
function citationsIn(sources: unknown): Citation[] {
  const byPlace = new Map<string, Citation>();
  for (const { source, document, metadata } of records(sources)) {
    const whole = record(source);
    for (const [at, passage] of (list(document).length > 0 ? list(document) : ['']).entries()) {
      const own = record(list(metadata)[at]);
      const place = text(own.source) || text(whole.id) || text(whole.name);
      const name = text(own.name) || text(whole.name) || place || t('sources');
      const url = [place, text(whole.url), name].find(isWebAddress);
      if (!byPlace.has(place)) byPlace.set(place, { name, url, passages: [] });
      if (text(passage)) byPlace.get(place)!.passages.push(text(passage));
    }
  }
  return [...byPlace.values()];
}
