import { keepPreviousData } from '@tanstack/react-query';
import { type ReactElement, type ReactNode, useState } from 'react';

import { api } from '../../api/client.ts';
import { Picker } from '../../ui/picker.tsx';
import type { User } from './user-dialog.tsx';

interface UserPickerProps {
  label: string;
  trigger: ReactElement;
  offers: (user: User) => boolean;
  onChoose: (user: User) => void;
}

export function UserPicker({ offers, ...picker }: UserPickerProps): ReactNode {
  const [query, setQuery] = useState('');
  const { data, error } = api.useQuery(
    'get',
    '/api/v1/users',
    { params: { query: { query } } },
    { placeholderData: keepPreviousData },
  );
  const choices = (data?.users ?? []).filter(offers).map((user) => ({ ...user, hint: user.email }));
  return (
    <Picker
      {...picker}
      choices={choices}
      onSearch={setQuery}
      empty={(error as Error | null)?.message}
    />
  );
}
