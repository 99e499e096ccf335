import { type Answer, api } from '../api/client.ts';
import { queryClient } from '../api/queries.ts';

export type Chat = Pick<Answer<'get', '/api/v1/chats/{id}'>, 'id' | 'title' | 'user_id' | 'chat'>;
export type Message = Chat['chat']['messages'][number];
export type Model = Answer<'get', '/api/models'>['data'][number];

export const CHAT_LIST = ['chat list'];

export const modelsQuery = api.queryOptions('get', '/api/models');

// oxlint-disable-next-line typescript/explicit-function-return-type -- It carries the route's types.
export const chatQuery = (id: string) =>
  api.queryOptions(
    'get',
    '/api/v1/chats/{id}',
    { params: { path: { id } } },
    { refetchOnReconnect: true },
  );

export function refreshChat(id: string): Promise<void> {
  void queryClient.invalidateQueries({ queryKey: CHAT_LIST });
  return queryClient.invalidateQueries({ queryKey: chatQuery(id).queryKey, refetchType: 'all' });
}
