import { keepPreviousData } from '@tanstack/react-query';
import { type ReactNode, useState } from 'react';

import { api, type Form, http } from '../../api/client.ts';
import type { Model } from '../../chat/queries.ts';
import { words } from '../../i18n/words.ts';
import { SharingEditor } from '../../sharing/sharing-editor.tsx';
import { FormDialog } from '../../ui/dialog.tsx';
import { Field, Input, Select, Textarea } from '../../ui/fields.tsx';
import { descriptionOf } from '../list-parts.tsx';
import { useIsAdmin } from '../plugins/plugin.ts';
import { ChosenList } from './chosen-list.tsx';
import type { Preset } from './preset.ts';
import { t } from './texts.ts';

type Body = Form<'/api/v1/models/create'>;
type Name = 'id' | 'name' | 'base' | 'description' | 'system' | 'others';

interface PresetDialogProps {
  preset: Preset;
  bases: Model[];
  onClose: () => void;
}

/** Whatever else `meta` holds is saved back as it was. */
export function PresetDialog({ preset, bases, onClose }: PresetDialogProps): ReactNode {
  const { base_model_id: base } = preset;
  const isAdmin = useIsAdmin();
  const [meta, setMeta] = useState(preset.meta);
  const [grants, setGrants] = useState(preset.access_grants);
  const { system, ...others } = preset.params;

  const save = (form: Record<Name, string>): Promise<unknown> => {
    const body = {
      id: preset.id || form.id.trim(),
      name: form.name,
      base_model_id: form.base,
      meta: { ...meta, description: form.description },
      params: { ...parametersIn(form.others), system: form.system || undefined },
      access_grants: grants,
    } as Body;
    return preset.user_id
      ? http.POST('/api/v1/models/model/update', { body })
      : http.POST('/api/v1/models/create', { body });
  };

  return (
    <FormDialog<Name> wide title={preset.name || t('new')} onSubmit={save} onClose={onClose}>
      <div className="grid gap-4 sm:grid-cols-2">
        <Field label={words('name')}>
          <Input name="name" required defaultValue={preset.name} />
        </Field>
        <Field label={t('id')}>
          <Input name="id" required defaultValue={preset.id} disabled={preset.id !== ''} />
        </Field>
        {base && (
          <Field label={t('base')}>
            <Select
              name="base"
              disabled={!isAdmin}
              defaultValue={base}
              options={{
                [base]: base,
                ...Object.fromEntries(bases.map(({ id, name }) => [id, name])),
              }}
            />
          </Field>
        )}
        <Field label={words('description')}>
          <Input name="description" defaultValue={descriptionOf(preset)} />
        </Field>
      </div>
      <Field label={t('system')}>
        <Textarea name="system" defaultValue={typeof system === 'string' ? system : ''} />
      </Field>
      <Attachments meta={meta} onChange={setMeta} />
      <Field label={t('params')}>
        <Textarea
          name="others"
          className="min-h-8 font-mono"
          placeholder='{"temperature": 0.2}'
          defaultValue={Object.keys(others).length > 0 ? JSON.stringify(others, null, 2) : ''}
        />
      </Field>
      <SharingEditor value={grants} onChange={setGrants} />
    </FormDialog>
  );
}

function Attachments({
  meta,
  onChange,
}: {
  meta: Preset['meta'];
  onChange: (meta: Preset['meta']) => void;
}): ReactNode {
  const [query, setQuery] = useState('');
  const tools = api.useQuery('get', '/api/v1/tools').data ?? [];
  const builtIns = api.useQuery('get', '/api/v1/builtins').data ?? [];
  const functions = api.useQuery('get', '/api/v1/functions').data ?? [];
  const bases = api.useQuery(
    'get',
    '/api/v1/knowledge',
    { params: { query: { query } } },
    { placeholderData: keepPreviousData },
  );
  const choices = {
    toolIds: [...tools, ...builtIns],
    filterIds: functions.filter(({ type }) => type === 'filter'),
    actionIds: functions.filter(({ type }) => type === 'action'),
  };
  return (
    <div className="grid gap-4 sm:grid-cols-2">
      {(['toolIds', 'filterIds', 'actionIds'] as const).map((list) => (
        <ChosenList<{ id: string; name?: string }>
          key={list}
          label={t(list)}
          choices={choices[list]}
          chosen={(meta[list] ?? []).map(
            (id) => choices[list].find((one) => one.id === id) ?? { id },
          )}
          onChange={(chosen) => onChange({ ...meta, [list]: chosen.map(({ id }) => id) })}
        />
      ))}
      <ChosenList
        label={t('knowledge')}
        choices={
          bases.data?.items.map(({ id, name }) => ({ id, name, type: 'collection' as const })) ?? []
        }
        chosen={meta.knowledge ?? []}
        onSearch={setQuery}
        onChange={(knowledge) => onChange({ ...meta, knowledge })}
      />
    </div>
  );
}

function parametersIn(text: string): object {
  try {
    const parsed: unknown = JSON.parse(text.trim() || '{}');
    if (parsed && typeof parsed === 'object' && !Array.isArray(parsed)) return parsed;
  } catch {
    // It is refused below, in the user's language.
  }
  throw new Error(t('badParams'));
}
