import { Unplug } from 'lucide-react';
import type { ReactNode } from 'react';
import { Navigate, useNavigate } from 'react-router';

import { http } from '../../api/client.ts';
import { queryClient } from '../../api/queries.ts';
import { useSession } from '../../session/session.ts';
import { Empty, Failure } from '../../ui/states.tsx';
import { Composer, type Draft } from '../composer/composer.tsx';
import { useSetup } from '../composer/setup.ts';
import { labels } from '../labels.ts';
import { Conversation, newMessage } from '../live/conversation.ts';
import { CHAT_LIST, chatQuery } from '../queries.ts';
import { t } from '../texts.ts';
import { FirstConnection } from './first-connection.tsx';

const TITLE_LENGTH = 60;

export function Component(): ReactNode {
  return useSession().role === 'auditor' ? <Navigate to="/admin/audit" replace /> : <NewChat />;
}

function NewChat(): ReactNode {
  const { name, role } = useSession();
  const navigate = useNavigate();
  const setup = useSetup();
  const { models } = setup;

  const start = async (draft: Draft): Promise<void> => {
    const title = Array.from(draft.content.trim().split('\n')[0]!).slice(0, TITLE_LENGTH).join('');
    const { data } = await http.POST('/api/v1/chats/new', {
      body: { chat: { title, ...setup.kept } },
    });
    queryClient.setQueryData(chatQuery(data!.id).queryKey, data);
    void queryClient.invalidateQueries({ queryKey: CHAT_LIST });
    Conversation.of(data!.id).ask(newMessage('user', null, { ...draft }), setup.request);
    await navigate(`/c/${data!.id}`);
  };

  return (
    <div className="m-auto grid w-full max-w-3xl grid-cols-1 gap-6 p-4 pb-[12vh]">
      <title>{`${labels('newChat')} · Penstock`}</title>
      <h1 className="text-center text-2xl font-semibold tracking-tight wrap-anywhere">
        {t('greeting', { name })}
      </h1>
      {!models.data && models.error ? (
        <Failure error={models.error} retry={models.refetch} />
      ) : models.data?.data.length === 0 ? (
        <Empty icon={Unplug} title={t('noModels')}>
          {t('noModelsHint')}
        </Empty>
      ) : (
        <Composer setup={setup} onSend={start} />
      )}
      {role === 'admin' && <FirstConnection />}
    </div>
  );
}
