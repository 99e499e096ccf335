import { keepPreviousData, useMutation, useQuery } from '@tanstack/react-query';
import { type ReactNode, useEffect, useMemo, useRef, useState } from 'react';
import { toast } from 'sonner';

import { type Answer, http } from '../../api/client.ts';
import { type Finding, SourceView } from '../../code/source-view.tsx';
import { words } from '../../i18n/words.ts';
import { Button } from '../../ui/button.tsx';
import { Notice } from '../../ui/notice.tsx';
import { type Kind, useIsAdmin } from '../plugins/plugin.ts';
import { BuildProgress } from './build-progress.tsx';
import { DraftGuard } from './draft-guard.tsx';
import { t } from './texts.ts';

type Saved = Answer<'post', '/api/v1/tools/create'>;

interface EditorProps {
  kind: Kind;
  id: string;
  /** What the editor shows until something is typed. */
  start: string;
  isNew?: boolean;
  onSave: (content: string) => Promise<{ data?: Saved }>;
  onSaved?: (record: Saved) => void;
  /** Fields that are saved with the source. */
  children?: ReactNode;
}

const PAUSE_MS = 600;

export function Editor({
  kind,
  id,
  start,
  isNew,
  onSave,
  onSaved,
  children,
}: EditorProps): ReactNode {
  const form = useRef<HTMLFormElement>(null);
  const [draft, setDraft] = useState<string>();
  // Choosing another template replaces the draft, which the editor's undo brings back.
  const [template, setTemplate] = useState(start);
  if (isNew && template !== start) {
    setTemplate(start);
    setDraft(undefined);
  }
  const source = draft ?? start;
  const isDirty = source !== start;
  const saving = useMutation({
    mutationFn: async (content: string) => (await onSave(content)).data!,
    meta: { showsError: true },
    onSuccess: (record, content) => {
      const isLive = record.is_approved && record.content === content;
      toast.success(isLive ? words('saved') : t('submitted'));
      // What was typed during the save stays.
      setDraft((latest) => (latest === content ? undefined : latest));
      onSaved?.(record);
    },
  });
  const findings = useFindings(kind, source, saving.variables === source ? saving.error : null);
  const maySave = (isNew || isDirty) && !saving.isPending;
  const submit = useIsAdmin() ? words(isNew ? 'create' : 'save') : t('submit');

  useEffect(() => {
    const saveOnShortcut = (event: KeyboardEvent): void => {
      if (event.key !== 's' || !(event.ctrlKey || event.metaKey)) return;
      event.preventDefault();
      form.current!.requestSubmit();
    };
    addEventListener('keydown', saveOnShortcut);
    return () => removeEventListener('keydown', saveOnShortcut);
  }, []);

  return (
    <>
      <form
        ref={form}
        className="grid grid-cols-1 content-start gap-3"
        onSubmit={(event) => {
          event.preventDefault();
          if (maySave) saving.mutate(source);
        }}
      >
        {children}
        <SourceView {...{ source, findings }} onChange={setDraft} className="h-[52dvh] min-h-72" />
        <div className="flex items-center gap-3">
          <Button type="submit" look="primary" disabled={!maySave} busy={saving.isPending}>
            {submit}
          </Button>
          {isDirty && !saving.isPending && <span className="text-muted">{t('unsaved')}</span>}
        </div>
        {saving.isPending && <BuildProgress {...{ kind, id, isNew }} />}
        {saving.error && (
          <Notice tone="danger">
            <span className="font-mono text-xs">{saving.error.message}</span>
          </Notice>
        )}
      </form>
      {isDirty && <DraftGuard />}
    </>
  );
}

/** What the server finds once typing pauses, and the line at which a save failed. */
function useFindings(kind: Kind, source: string, failure: Error | null): Finding[] {
  const [content, setContent] = useState(source);
  useEffect(() => {
    const timer = setTimeout(() => setContent(source), PAUSE_MS);
    return () => clearTimeout(timer);
  }, [source]);
  const { data: found } = useQuery({
    queryKey: ['findings', content],
    queryFn: async () =>
      (await http.POST(`/api/v1/${kind}/check`, { body: { content } })).data!.findings,
    placeholderData: keepPreviousData,
    staleTime: 'static',
    gcTime: 0,
  });
  return useMemo(() => {
    const [, line, message] = /^[^\n:]* at line (\d+): (.*)/.exec(failure?.message ?? '') ?? [];
    const errors = message
      ? [{ line: Number(line), category: t('error'), message, isError: true }]
      : [];
    return [...errors, ...(found ?? [])];
  }, [found, failure]);
}
