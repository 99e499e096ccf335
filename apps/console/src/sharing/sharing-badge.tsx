import { Globe, Lock, Users } from 'lucide-react';
import type { ReactNode } from 'react';

import { EVERYONE, type Grant } from './grants.ts';
import { t } from './texts.ts';

const ICONS = { everyone: Globe, shared: Users, private: Lock };

export function SharingBadge({ grants }: { grants: Grant[] }): ReactNode {
  const isPublic = grants.some(({ principal_id: id }) => id === EVERYONE);
  const reach = isPublic ? 'everyone' : grants.length > 0 ? 'shared' : 'private';
  const Icon = ICONS[reach];
  return (
    <span className="text-muted inline-flex items-center gap-1.5 whitespace-nowrap">
      <Icon className="size-3.5" />
      {t(reach)}
    </span>
  );
}
