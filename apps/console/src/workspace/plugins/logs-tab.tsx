import { ScrollText } from 'lucide-react';
import type { ReactNode } from 'react';

import { api } from '../../api/client.ts';
import { Empty, Loaded } from '../../ui/states.tsx';
import { LogLines } from './log-lines.tsx';
import { usePlugin } from './plugin.ts';
import { t } from './texts.ts';

export function Component(): ReactNode {
  const { root, params } = usePlugin();
  const logs = api.useQuery(
    'get',
    `${root}/logs`,
    { params },
    { refetchInterval: 3000, staleTime: 0 },
  );
  return (
    <Loaded query={logs}>
      {({ items }) =>
        items.length > 0 ? (
          <LogLines lines={items} />
        ) : (
          <Empty icon={ScrollText} title={t('logsEmpty')}>
            {t('logsHint')}
          </Empty>
        )
      }
    </Loaded>
  );
}
