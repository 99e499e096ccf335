import { keepPreviousData, useInfiniteQuery } from '@tanstack/react-query';
import { Ellipsis, Pencil } from 'lucide-react';
import { type ReactNode, useEffect, useState } from 'react';
import { NavLink, useMatch, useNavigate } from 'react-router';

import { type Answer, http } from '../../api/client.ts';
import { words } from '../../i18n/words.ts';
import { Button, IconButton } from '../../ui/button.tsx';
import { ActionMenu, deletion } from '../../ui/dialog-openers.tsx';
import { FormDialog } from '../../ui/dialog.tsx';
import { Field, Input } from '../../ui/fields.tsx';
import { Loaded } from '../../ui/states.tsx';
import { CHAT_LIST } from '../queries.ts';
import { t } from '../texts.ts';

type Summary = Answer<'get', '/api/v1/chats/search'>[number];

const PAGE_SIZE = 60;
const TYPING_MS = 200;

export default function SavedChats(): ReactNode {
  const [typed, setTyped] = useState('');
  const [text, setText] = useState('');
  useEffect(() => {
    const timer = setTimeout(setText, TYPING_MS, typed.trim());
    return () => clearTimeout(timer);
  }, [typed]);

  const query = useInfiniteQuery({
    queryKey: [...CHAT_LIST, text],
    initialPageParam: 1,
    queryFn: async ({ pageParam: page, signal }) =>
      (await http.GET('/api/v1/chats/search', { params: { query: { text, page } }, signal })).data!,
    getNextPageParam: (page, pages) => (page.length < PAGE_SIZE ? undefined : pages.length + 1),
    placeholderData: keepPreviousData,
  });

  return (
    <div className="mt-2 grid grid-cols-1 gap-2">
      <Input
        type="search"
        aria-label={t('searchChats')}
        placeholder={t('searchChats')}
        value={typed}
        onChange={({ target }) => setTyped(target.value)}
        className="border-line"
      />
      <Loaded query={query}>
        {({ pages }) => {
          // A chat can move from one page to another between their requests.
          const chats = [...new Map(pages.flat().map((chat) => [chat.id, chat])).values()];
          if (chats.length === 0) {
            return <p className="text-muted p-2">{text ? words('noMatch') : t('noChats')}</p>;
          }
          return (
            <ul aria-label={t('chats')} className="grid grid-cols-1 gap-px">
              {chats.map((chat) => (
                <Row key={chat.id} chat={chat} />
              ))}
            </ul>
          );
        }}
      </Loaded>
      {query.hasNextPage && (
        <Button
          look="quiet"
          busy={query.isFetchingNextPage}
          onClick={() => void query.fetchNextPage()}
        >
          {words('more')}
        </Button>
      )}
    </div>
  );
}

function Row({ chat: { id, title } }: { chat: Summary }): ReactNode {
  const navigate = useNavigate();
  const isShown = useMatch('/c/:id')?.params.id === id;
  const params = { path: { id } };
  const remove = async (): Promise<void> => {
    await http.DELETE('/api/v1/chats/{id}', { params });
    if (isShown) await navigate('/');
  };
  const renaming = (onClose: () => void): ReactNode => (
    <FormDialog<'title'>
      title={t('rename')}
      onClose={onClose}
      onSubmit={(chat) => http.POST('/api/v1/chats/{id}', { params, body: { chat } })}
    >
      <Field label={t('title')}>
        <Input name="title" defaultValue={title} required maxLength={1000} />
      </Field>
    </FormDialog>
  );
  const trigger = (
    <IconButton
      icon={Ellipsis}
      label={t('actionsFor', { title })}
      className="group-focus-within:opacity-100 group-hover:opacity-100 aria-expanded:opacity-100 pointer-fine:opacity-0"
    />
  );
  return (
    <li className="group hover:bg-hover has-aria-[current=page]:bg-hover flex rounded-md">
      <NavLink
        to={`/c/${id}`}
        title={title}
        className="min-w-0 grow truncate rounded-md pl-2 leading-8"
      >
        {title}
      </NavLink>
      <ActionMenu
        trigger={trigger}
        actions={[
          { label: t('rename'), icon: Pencil, dialog: renaming },
          deletion(title, t('deleteChatHint', { title }), remove, { title: t('deleteChat') }),
        ]}
      />
    </li>
  );
}
