import type { ReactNode } from 'react';
import { toast } from 'sonner';

import { api, http } from '../../api/client.ts';
import { words } from '../../i18n/words.ts';
import { Field, Input } from '../../ui/fields.tsx';
import { Form } from '../../ui/form.tsx';
import { Section } from '../../ui/page.tsx';
import { Loaded } from '../../ui/states.tsx';
import { t } from './texts.ts';

export function EmbeddingSection(): ReactNode {
  const connections = api.useQuery('get', '/openai/config/status').data ?? [];
  const offered = [...new Set(connections.flatMap(({ models }) => models))];
  return (
    <Section title={t('embedding')} description={t('embeddingAbout')}>
      <Loaded query={api.useQuery('get', '/api/v1/retrieval/embedding')}>
        {({ RAG_EMBEDDING_MODEL: model }) => (
          <Form key={model} className="max-w-md" onSubmit={choose}>
            <Field label={t('model')} hint={t('modelHint')}>
              <Input name="model" list="offered-models" autoComplete="off" defaultValue={model} />
            </Field>
          </Form>
        )}
      </Loaded>
      <datalist id="offered-models">
        {offered.map((id) => (
          <option key={id}>{id}</option>
        ))}
      </datalist>
    </Section>
  );
}

async function choose({ model }: { model: string }): Promise<void> {
  const body = { RAG_EMBEDDING_MODEL: model.trim() };
  await http.POST('/api/v1/retrieval/embedding/update', { body });
  toast.success(words('saved'));
}
