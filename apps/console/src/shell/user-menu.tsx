import { useMutation } from '@tanstack/react-query';
import { ChevronsUpDown, LogOut, UserRound } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import { useNavigate } from 'react-router';

import { chooseLanguage, language, LANGUAGES } from '../i18n/language.ts';
import { signOut, useSession } from '../session/session.ts';
import { Menu, MenuChoice, MenuItem, MenuSeparator } from '../ui/menu.tsx';
import { t } from './texts.ts';
import { applyTheme, currentTheme } from './theme.ts';

export function UserMenu(): ReactNode {
  const { name, email } = useSession();
  const navigate = useNavigate();
  const [theme, setTheme] = useState(currentTheme);
  const leaving = useMutation({ mutationFn: signOut, meta: { keepsQueries: true } });
  const trigger = (
    <button
      type="button"
      className="hover:bg-hover mt-1 flex min-w-0 items-center gap-2 rounded-md px-2 py-1.5 text-left"
    >
      <span className="grid grow">
        <span className="truncate font-medium">{name}</span>
        <span className="text-muted truncate text-xs">{email}</span>
      </span>
      <ChevronsUpDown className="text-muted size-4 shrink-0" />
    </button>
  );
  return (
    <Menu trigger={trigger}>
      <MenuItem icon={UserRound} onSelect={() => void navigate('/account')}>
        {t('account')}
      </MenuItem>
      <MenuSeparator />
      <MenuChoice
        label={t('theme')}
        options={{ system: t('system'), light: t('light'), dark: t('dark') }}
        value={theme}
        onChange={(chosen) => {
          applyTheme(chosen);
          setTheme(chosen);
        }}
      />
      <MenuSeparator />
      <MenuChoice
        label={t('language')}
        options={LANGUAGES}
        value={language}
        onChange={chooseLanguage}
      />
      <MenuSeparator />
      <MenuItem icon={LogOut} onSelect={() => leaving.mutate()}>
        {t('signOut')}
      </MenuItem>
    </Menu>
  );
}
