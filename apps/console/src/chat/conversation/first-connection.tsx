import { Plug } from 'lucide-react';
import type { ReactNode } from 'react';

import { api } from '../../api/client.ts';
import { words } from '../../i18n/words.ts';
import { LinkButton } from '../../ui/button.tsx';
import { Empty } from '../../ui/states.tsx';

/** Leads an administrator to the connections, for as long as there is none. */
export function FirstConnection(): ReactNode {
  const { data } = api.useQuery('get', '/openai/config');
  if (data?.OPENAI_API_BASE_URLS.length !== 0) return null;
  const link = (
    <LinkButton look="primary" to="/admin/connections">
      {words('connectProvider')}
    </LinkButton>
  );
  return <Empty icon={Plug} title={words('noProvider')} action={link} />;
}
