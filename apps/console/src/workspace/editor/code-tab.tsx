import { keepPreviousData } from '@tanstack/react-query';
import { EyeOff } from 'lucide-react';
import type { ReactNode } from 'react';

import { api, http } from '../../api/client.ts';
import { SourceView } from '../../code/source-view.tsx';
import { useSession } from '../../session/session.ts';
import { Notice } from '../../ui/notice.tsx';
import { Empty, Loaded } from '../../ui/states.tsx';
import { usePlugin } from '../plugins/plugin.ts';
import { Editor } from './editor.tsx';
import { t } from './texts.ts';
import { TryPanel } from './try-panel.tsx';

export function Component(): ReactNode {
  const [plugin, me] = [usePlugin(), useSession()];
  const { kind, id, root, params, content, pending_version_id: version } = plugin;
  const hasPending = Boolean(version) && plugin.code_access;
  const pending = api.useQuery(
    'get',
    `${root}/versions/{version}`,
    { params: { path: { id, version: version ?? '' } } },
    { enabled: hasPending, placeholderData: keepPreviousData },
  );
  if (hasPending && !pending.data) return <Loaded query={pending}>{() => null}</Loaded>;

  // An author goes on from what they submitted. Nobody else starts from code that is not approved.
  const trial = hasPending && pending.data?.author.id === me.id ? pending.data : undefined;
  return (
    <div className="grid grid-cols-1 items-start gap-6 xl:grid-cols-[minmax(0,1fr)_24rem]">
      <div className="grid grid-cols-1 gap-3">
        {content === undefined ? (
          <Empty icon={EyeOff} title={t('hidden')} />
        ) : plugin.code_access ? (
          <Editor
            {...{ kind, id }}
            start={trial?.content ?? content}
            onSave={(source) => http.POST(`${root}/update`, { params, body: { content: source } })}
          />
        ) : (
          <SourceView source={content} findings={[]} className="max-h-[70dvh]" />
        )}
        {(trial ?? plugin).warnings.map((warning) => (
          <Notice key={warning} tone="caution">
            {warning}
          </Notice>
        ))}
      </div>
      <TryPanel plugin={plugin} trial={trial} />
    </div>
  );
}
