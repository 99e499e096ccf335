import { keepPreviousData } from '@tanstack/react-query';
import { Globe, Lock, Plus, User, Users, X } from 'lucide-react';
import { type ReactNode, useState } from 'react';

import { type Answer, api } from '../api/client.ts';
import { words } from '../i18n/words.ts';
import { Button, IconButton } from '../ui/button.tsx';
import { Select } from '../ui/fields.tsx';
import { Picker } from '../ui/picker.tsx';
import { EVERYONE, type Grant } from './grants.ts';
import { t } from './texts.ts';

type Principal = Answer<'get', '/api/v1/principals'>['items'][number];

interface SharingEditorProps {
  value: Grant[];
  onChange: (grants: Grant[]) => void;
  /** For what can be used but not edited by others. */
  readOnlyAccess?: boolean;
}

const everyone: Principal = { type: 'user', id: EVERYONE, name: t('everyone'), email: null };

/** Edits `access_grants`. It saves nothing itself. */
export function SharingEditor({ value, onChange, readOnlyAccess }: SharingEditorProps): ReactNode {
  const [query, setQuery] = useState('');
  const ids = [...new Set(value.map(({ principal_id: id }) => id))];
  const found = usePrincipals({ query });
  const named = usePrincipals({ ids: ids.join(',') });
  const known = [everyone, ...(named.data?.items ?? []), ...(found.data?.items ?? [])];
  const choices = [...(query ? [] : [everyone]), ...(found.data?.items ?? [])]
    .filter(({ id }) => !ids.includes(id))
    .map((one) => ({ ...one, hint: hintOf(one) }));

  /** Open WebUI lists a writer among the readers too. With no permission, it takes access away. */
  const give = ({ type, id }: Principal, permission?: string): void => {
    const levels = { read: ['read'], write: ['read', 'write'] } as const;
    const given = (permission ? levels[permission as Grant['permission']] : []).map((level) => ({
      principal_type: type,
      principal_id: id,
      permission: level,
    }));
    const others = (one: string): Grant[] => value.filter((grant) => grant.principal_id === one);
    onChange([...new Set([...ids, id])].flatMap((one) => (one === id ? given : others(one))));
  };

  return (
    <fieldset className="grid min-w-0 grid-cols-1 justify-items-start gap-2">
      <legend className="mb-1.5 font-medium">{t('sharing')}</legend>
      <ul className="w-full divide-y rounded-lg border">
        {ids.length === 0 && (
          <li className="text-muted flex items-center gap-2.5 p-3">
            <Lock className="size-4 shrink-0" />
            {t('privateHint')}
          </li>
        )}
        {ids.map((id) => {
          const own = value.filter((grant) => grant.principal_id === id);
          const unknown = { type: own[0]!.principal_type, id, name: named.isFetching ? '…' : id };
          const who = known.find((one) => one.id === id) ?? { ...unknown, email: null };
          const Icon = id === EVERYONE ? Globe : { user: User, group: Users }[who.type];
          return (
            <li key={id} className="flex items-center gap-2.5 py-1.5 pr-1.5 pl-3">
              <Icon className="text-muted size-4 shrink-0" />
              <span className="grid grow">
                <span className="truncate">{who.name}</span>
                <span className="text-muted truncate text-xs">{hintOf(who)}</span>
              </span>
              {!readOnlyAccess && (
                <Select
                  aria-label={t('accessOf', { name: who.name })}
                  className="w-auto shrink-0"
                  options={{ read: t('read'), write: t('write') }}
                  value={own.some(({ permission }) => permission === 'write') ? 'write' : 'read'}
                  onChange={({ target }) => give(who, target.value)}
                />
              )}
              <IconButton
                icon={X}
                label={t('remove', { name: who.name })}
                onClick={() => give(who)}
              />
            </li>
          );
        })}
      </ul>
      <Picker
        label={t('add')}
        trigger={<Button icon={Plus}>{t('add')}</Button>}
        choices={choices}
        onSearch={setQuery}
        onChoose={(who) => give(who, 'read')}
        empty={found.error?.message ?? (found.isFetching ? words('loading') : undefined)}
      />
    </fieldset>
  );
}

function usePrincipals(query: { query: string } | { ids: string }): {
  data?: { items: Principal[] };
  error: Error | null;
  isFetching: boolean;
} {
  const options = { placeholderData: keepPreviousData };
  return api.useQuery('get', '/api/v1/principals', { params: { query } }, options);
}

function hintOf({ type, id, email }: Principal): string | undefined {
  if (id === EVERYONE) return t('everyoneHint');
  return type === 'group' ? t('group') : (email ?? undefined);
}
