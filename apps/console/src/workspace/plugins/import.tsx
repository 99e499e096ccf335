import { useMutation } from '@tanstack/react-query';
import { type ReactNode, useState } from 'react';
import { toast } from 'sonner';

import { http } from '../../api/client.ts';
import { queryClient } from '../../api/queries.ts';
import { words } from '../../i18n/words.ts';
import { Badge } from '../../ui/badge.tsx';
import { FormDialog } from '../../ui/dialog.tsx';
import { Checkbox, Field } from '../../ui/fields.tsx';
import { Named } from '../../ui/named.tsx';
import { UploadButton } from '../../ui/upload-button.tsx';
import type { Entry } from './plugin-files.ts';
import type { Kind } from './plugin.ts';
import { t } from './texts.ts';

interface ImportProps {
  kind: Kind;
  installed: string[];
}

type Outcome = 'importing' | 'imported' | Error;

export function ImportButton(props: ImportProps): ReactNode {
  const reading = useMutation({
    mutationFn: async (files: File[]) => (await Promise.all(files.map(read))).flat(),
    meta: { keepsQueries: true },
  });
  return (
    <>
      <UploadButton accept=".json,.py,.ts" onChoose={reading.mutate}>
        {words('import')}
      </UploadButton>
      {reading.data && <ImportDialog {...props} entries={reading.data} onClose={reading.reset} />}
    </>
  );
}

async function read(file: File): Promise<Entry[]> {
  const { entriesIn } = await import('./plugin-files.ts');
  try {
    return entriesIn(file.name, await file.text());
  } catch {
    throw new Error(t('notAnExport', { name: file.name }));
  }
}

function ImportDialog(props: ImportProps & { entries: Entry[]; onClose: () => void }): ReactNode {
  const { kind, installed, entries, onClose } = props;
  const [replaces, setReplaces] = useState(false);
  const [outcomes, setOutcomes] = useState(new Map<Entry, Outcome>());
  const note = (entry: Entry, outcome: Outcome): void =>
    setOutcomes((earlier) => new Map(earlier).set(entry, outcome));
  const open = entries.filter((entry) => outcomes.get(entry) !== 'imported');
  const wanted = open.filter(({ id }) => replaces || !installed.includes(id));

  const save = (body: Entry): Promise<unknown> =>
    installed.includes(body.id)
      ? http.POST(`/api/v1/${kind}/id/{id}/update`, {
          params: { path: { id: body.id } },
          body: { content: body.content },
        })
      : http.POST(`/api/v1/${kind}/create`, { body });

  const importAll = async (): Promise<void> => {
    let isWhole = true;
    for (const entry of wanted) {
      note(entry, 'importing');
      const outcome = await save(entry).then(
        () => 'imported' as const,
        (error: Error) => error,
      );
      isWhole &&= outcome === 'imported';
      note(entry, outcome);
    }
    if (!isWhole) {
      await queryClient.invalidateQueries();
      throw new Error(t('importPartly'));
    }
    if (wanted.length > 0) toast.success(t('imported'));
  };

  return (
    <FormDialog
      wide
      title={words('import')}
      description={t('importHint')}
      submit={t('importMany', { count: wanted.length })}
      onSubmit={importAll}
      onClose={onClose}
    >
      <ul className="divide-y rounded-lg border">
        {entries.map((entry, at) => {
          const outcome = outcomes.get(entry) ?? (installed.includes(entry.id) && 'installed');
          return (
            <li key={at} className="flex flex-wrap items-center justify-between gap-x-3 px-3 py-2">
              <Named brief name={entry.name}>
                {entry.id}
              </Named>
              {outcome instanceof Error ? (
                <p className="text-danger w-full text-xs wrap-anywhere">
                  {outcome.message.split('\n')[0]}
                </p>
              ) : (
                outcome && (
                  <Badge tone={outcome === 'imported' ? 'good' : 'neutral'}>{t(outcome)}</Badge>
                )
              )}
            </li>
          );
        })}
      </ul>
      {open.some(({ id }) => installed.includes(id)) && (
        <Field inline label={t('replace')}>
          <Checkbox checked={replaces} onChange={({ target }) => setReplaces(target.checked)} />
        </Field>
      )}
    </FormDialog>
  );
}
