import { useQuery } from '@tanstack/react-query';
import { type ReactNode, useEffect, useMemo, useRef } from 'react';
import { useParams } from 'react-router';
import { toast } from 'sonner';

import { http } from '../../api/client.ts';
import { words } from '../../i18n/words.ts';
import { useSession } from '../../session/session.ts';
import { Button } from '../../ui/button.tsx';
import { Notice } from '../../ui/notice.tsx';
import { Loaded } from '../../ui/states.tsx';
import { Composer, reporting } from '../composer/composer.tsx';
import { useSetup } from '../composer/setup.ts';
import { contentOf, type Fields, texts } from '../fields.ts';
import { Conversation, newMessage } from '../live/conversation.ts';
import { Questions } from '../live/questions.tsx';
import { useStore } from '../live/store.ts';
import { type Chat, chatQuery, type Message } from '../queries.ts';
import { t } from '../texts.ts';
import { Tree } from './branch.ts';
import { AnswerRow, type Commands, QuestionRow } from './rows.tsx';
import { COLUMN, Transcript, type TranscriptHandle } from './transcript.tsx';

export function Component(): ReactNode {
  const query = useQuery(chatQuery(useParams().id!));
  return (
    <div className={query.data ? 'contents' : `${COLUMN} py-16`}>
      <Loaded query={query}>{(chat) => <ChatView key={chat.id} chat={chat} />}</Loaded>
    </div>
  );
}

function ChatView({ chat: { id, title, user_id, chat } }: { chat: Chat }): ReactNode {
  const isOwn = useSession().id === user_id;
  const conversation = Conversation.of(id);
  const [work, unsent] = [useStore(conversation.work), useStore(conversation.unsent)];
  const setup = useSetup(chat);
  const transcript = useRef<TranscriptHandle>(null);
  const tree = useMemo(() => new Tree(chat.history, work), [chat.history, work]);
  const last = tree.branch.at(-1);

  useEffect(() => {
    if (isOwn && last?.turn_id && !work) conversation.rejoin(last);
  }, [conversation, isOwn, last, work]);

  const ask = (question: Message): void => {
    if (!setup.model) return void toast.info(t('chooseModel'));
    const { models, switches = {} } = chat;
    if (JSON.stringify({ models, switches }) !== JSON.stringify(setup.kept)) {
      const change = { params: { path: { id } }, body: { chat: setup.kept } };
      void reporting(() => http.POST('/api/v1/chats/{id}', change));
    }
    conversation.ask(question, setup.request);
    transcript.current?.follow();
  };
  const follow = (fields: Fields): void => ask(newMessage('user', last?.id ?? null, fields));
  const commands: Commands | undefined =
    isOwn && !work && !setup.isLoading
      ? {
          ask,
          press: (action, answer) => conversation.press(action, answer),
          show: (message) => void reporting(() => conversation.show(tree.leafBelow(message))),
        }
      : undefined;

  const row = (message: Message): ReactNode => {
    if (message.role === 'user') return <QuestionRow {...{ message, tree, commands }} />;
    const model = setup.models.data?.data.find((one) => one.id === message.model);
    const turn = work?.answer.id === message.id ? work.turn : undefined;
    return <AnswerRow {...{ message, tree, commands, model, turn }} />;
  };

  return (
    <>
      <title>{`${title} · Penstock`}</title>
      <h1 className="shrink-0 truncate border-b px-4 py-3 font-medium">{title}</h1>
      <Transcript ref={transcript} messages={tree.branch} row={row} />
      <div className={`${COLUMN} grid shrink-0 grid-cols-1 gap-2 pb-4`}>
        {commands && unsent && !tree.get(unsent.answerId) && (
          <Notice tone="danger">
            <span className="flex items-center justify-between gap-3">
              <span className="grid grid-cols-1">
                <span className="truncate font-medium">
                  {t('unsent', { text: contentOf(unsent.question) })}
                </span>
                {unsent.reason}
              </span>
              <Button className="text-ink" onClick={() => ask(unsent.question)}>
                {words('retry')}
              </Button>
            </span>
          </Notice>
        )}
        {commands &&
          texts(last?.followUps)
            .slice(0, 3)
            .map((content, at) => (
              <Button
                key={at}
                look="quiet"
                className="h-7 justify-start font-normal"
                onClick={() => follow({ content })}
              >
                <span className="truncate">{content}</span>
              </Button>
            ))}
        {isOwn ? (
          <Composer
            setup={setup}
            onSend={(draft) => follow({ ...draft })}
            onStop={work && (() => conversation.stop())}
          />
        ) : (
          <Notice>{t('readOnly')}</Notice>
        )}
      </div>
      {work && <Questions turn={work.turn} />}
    </>
  );
}
