import { useMutation } from '@tanstack/react-query';
import type { ReactNode } from 'react';

import { http } from '../../api/client.ts';
import { words } from '../../i18n/words.ts';
import { FormDialog } from '../../ui/dialog.tsx';
import { UploadButton } from '../../ui/upload-button.tsx';
import { type Entry, presetsIn } from './preset-files.ts';
import { t } from './texts.ts';

export function ImportButton({ installed }: { installed: string[] }): ReactNode {
  const {
    data: models,
    mutate,
    reset,
  } = useMutation({
    mutationFn: async (files: File[]) => (await Promise.all(files.map(read))).flat(),
    meta: { keepsQueries: true },
  });
  return (
    <>
      <UploadButton accept=".json" onChoose={mutate}>
        {words('import')}
      </UploadButton>
      {models && (
        <FormDialog
          title={t('importMany', { count: models.length })}
          description={t('importHint', {
            known: models.filter(({ id }) => installed.includes(id)).length,
          })}
          submit={words('import')}
          onSubmit={() => http.POST('/api/v1/models/import', { body: { models } })}
          onClose={reset}
        />
      )}
    </>
  );
}

async function read(file: File): Promise<Entry[]> {
  try {
    return presetsIn(await file.text());
  } catch {
    throw new Error(t('notAnExport', { name: file.name }));
  }
}
