import { keepPreviousData } from '@tanstack/react-query';
import { Library } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import { toast } from 'sonner';
import { v4 as uuid } from 'uuid';

import { api } from '../../api/client.ts';
import { upload } from '../../api/upload.ts';
import { words } from '../../i18n/words.ts';
import { IconButton } from '../../ui/button.tsx';
import { Picker } from '../../ui/picker.tsx';
import { t } from '../texts.ts';

export interface Attachment {
  type: 'file' | 'collection' | 'uploading';
  id: string;
  name: string;
  content_type?: string;
}

interface Attachments {
  entries: Attachment[];
  add: (entry: Attachment) => void;
  upload: (files: Iterable<File>) => void;
  remove: (id: string) => void;
  clear: () => void;
}

export function useAttachments(): Attachments {
  const [entries, setEntries] = useState<Attachment[]>([]);
  const replace = (id: string, ...by: Attachment[]): void =>
    setEntries((all) => all.flatMap((one) => (one.id === id ? by : one)));
  const add = (entry: Attachment): void =>
    setEntries((all) => [...all.filter(({ id }) => id !== entry.id), entry]);

  const attach = async (file: File): Promise<void> => {
    const { name } = file;
    const place = uuid();
    add({ type: 'uploading', id: place, name });
    try {
      const { id, meta, data } = await upload(file);
      if (data.error) toast.warning(name, { description: data.error });
      replace(place, { type: 'file', id, name, content_type: meta.content_type });
    } catch (error) {
      toast.error(name, { description: (error as Error).message });
      replace(place);
    }
  };
  return {
    entries,
    add,
    upload: (files) => [...files].forEach((file) => void attach(file)),
    remove: (id) => replace(id),
    clear: () => setEntries([]),
  };
}

export function KnowledgePicker({ onChoose }: { onChoose: (base: Attachment) => void }): ReactNode {
  const [query, setQuery] = useState<string>();
  const { data, error } = api.useQuery(
    'get',
    '/api/v1/knowledge/search',
    { params: { query: { query } } },
    { enabled: query !== undefined, placeholderData: keepPreviousData },
  );
  const failure: unknown = error;
  const none = data ? (query ? undefined : t('noKnowledge')) : words('loading');
  return (
    <Picker
      label={t('attachKnowledge')}
      trigger={<IconButton icon={Library} label={t('attachKnowledge')} />}
      choices={(data?.items ?? []).map(({ id, name, description }) => ({
        id,
        name,
        hint: description,
      }))}
      empty={failure instanceof Error ? failure.message : none}
      onSearch={setQuery}
      onChoose={({ id, name }) => onChoose({ type: 'collection', id, name })}
    />
  );
}
