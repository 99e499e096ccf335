import type { ReactNode } from 'react';

import { api, http } from '../../api/client.ts';
import { FormDialog } from '../../ui/dialog.tsx';
import { Textarea } from '../../ui/fields.tsx';
import { Loaded } from '../../ui/states.tsx';
import { type Fields, pretty } from '../fields.ts';
import { t } from '../texts.ts';

interface UserValvesProps {
  isTool: boolean;
  id: string;
  name: string;
  onClose: () => void;
}

export default function UserValves({ isTool, id, name, onClose }: UserValvesProps): ReactNode {
  const path = `/api/v1/${isTool ? 'tools' : 'functions'}/id/{id}/valves/user` as const;
  const params = { path: { id } } as never;
  const saved = api.useQuery('get', path, { params });
  return (
    <FormDialog<'json'>
      title={t('valvesOf', { name })}
      onClose={onClose}
      onSubmit={({ json }) =>
        http.POST(`${path}/update`, { params, body: JSON.parse(json) as Fields })
      }
    >
      <Loaded query={saved}>
        {(values) => <Textarea name="json" aria-label={name} defaultValue={pretty(values)} />}
      </Loaded>
    </FormDialog>
  );
}
