import { useMutation } from '@tanstack/react-query';
import { type ReactNode, useState } from 'react';

import { http } from '../../api/client.ts';
import { Badge } from '../../ui/badge.tsx';
import { Switch } from '../../ui/fields.tsx';
import { FilterDialog } from '../policy/filter-dialog.tsx';
import type { Plugin } from './plugin.ts';
import { t } from './texts.ts';

export function PluginBadges({ plugin }: { plugin: Plugin }): ReactNode {
  return (
    <span className="inline-flex flex-wrap gap-1">
      <Badge>{t(plugin.type)}</Badge>
      {plugin.is_killed && <Badge tone="danger">{t('killed')}</Badge>}
      {!plugin.is_approved && <Badge tone="caution">{t('unapproved')}</Badge>}
      {plugin.is_global && <Badge tone="accent">{t('global')}</Badge>}
      {plugin.holds_stream && <Badge>{t('holds')}</Badge>}
    </span>
  );
}

export function ActiveSwitch({ plugin }: { plugin: Plugin }): ReactNode {
  const { root, params, name, is_active: isActive } = plugin;
  const [isAsking, setAsking] = useState(false);
  const toggle = useMutation({ mutationFn: () => http.POST(`${root}/toggle`, { params }) });
  return (
    <>
      <Switch
        aria-label={t('activeOne', { name })}
        checked={isActive}
        disabled={!plugin.write_access || plugin.is_killed || !plugin.is_approved}
        onCheckedChange={(on) => {
          if (on && plugin.type === 'filter') setAsking(true);
          else if (!toggle.isPending) toggle.mutate();
        }}
      />
      {isAsking && <FilterDialog plugin={plugin} onClose={() => setAsking(false)} />}
    </>
  );
}
