import assert from 'node:assert/strict';

import { type Client, MODEL, type Penstock, say } from '@penstock/testing/standalone';

import { type Action, type Case, conversation, prose } from './case.ts';

const CHATS_A_USER = 10;
const USERS_A_GROUP = 100;
/** The administrator has one chat in so many. */
const OWN_SHARE = 100;

/** Adds the users from $1 to $2. All are in one group, and each also in a small one. */
const FILL = `
  WITH numbers AS (SELECT n, md5(n::text) AS id FROM generate_series($1::int, $2::int) AS n),
  new_users AS (
    INSERT INTO users (id, email, name, role, profile_image_url, updated_at)
    SELECT id, 'user' || n || '@example.com', 'User ' || left(id, 8), 'user', '/user.png', now() FROM numbers
  ), memberships AS (
    SELECT id, unnest(ARRAY['all', 'team-' || n / ${USERS_A_GROUP}]) AS group_id FROM numbers
  ), new_groups AS (
    INSERT INTO groups (id, user_id, name, description, updated_at)
    SELECT DISTINCT group_id, $3, group_id, '', now() FROM memberships ON CONFLICT DO NOTHING
  ), new_members AS (
    INSERT INTO group_members (group_id, user_id) SELECT group_id, id FROM memberships
  ), new_chats AS (
    INSERT INTO chats (id, user_id, title, tags, current_id, fields, updated_at)
    SELECT md5(c::text), CASE WHEN c % ${OWN_SHARE} = 0 THEN $3 ELSE id END, 'Chat ' || c,
      ARRAY['tag_' || c % 7], 'm', '{}', now() - c * interval '1 second'
    FROM numbers, generate_series(n * ${CHATS_A_USER}, (n + 1) * ${CHATS_A_USER} - 1) AS c RETURNING id
  )
  INSERT INTO chat_messages (chat_id, id, fields)
  SELECT id, 'm', jsonb_build_object('role', 'user', 'content', '${prose(200)}' || id) FROM new_chats`;

async function populate(penstock: Penstock, users: number): Promise<void> {
  const { total } = await penstock.admin.get<{ total: number }>('/api/v1/users');
  await penstock.sql(FILL, [total - 1, users - 1, penstock.admin.id]);
  await penstock.sql('VACUUM ANALYZE');
}

/** Reads a list, which is the body or its field `users` or `items`, of this length. */
function listing(client: Client, path: string, length: number): Action {
  return async () => {
    const body = await client.get<unknown[] & Record<string, unknown[]>>(`/api/v1/${path}`);
    assert.equal((body['users'] ?? body['items'] ?? body).length, length, path);
  };
}

export const recordCases = {
  'saved-chat': {
    usual: 1000,
    unit: 'messages',
    async setUp(penstock, count) {
      const { admin, model } = penstock;
      const chat = { messages: conversation(count) };
      const id = await admin.newChat(chat);
      penstock.defer(() => admin.delete(`/api/v1/chats/${id}`));
      model.always(({ body }) => say(body.messages.length > count ? 'Yes' : 'No'));
      const turn = { model: MODEL, chat_id: id, user_message: { content: 'Hello' } };
      return {
        'a turn in it': async () => {
          assert.equal((await admin.chat('Hello', { ...turn, stream: true })).text, 'Yes');
          model.requests.length = 0;
        },
        opening: async () => assert(await admin.answerIn(id)),
        pinning: () => admin.post(`/api/v1/chats/${id}/pin`),
        saving: () => admin.post(`/api/v1/chats/${id}`, { chat }),
      };
    },
  },

  lists: {
    usual: 10_000,
    unit: 'users',
    async setUp(penstock, users) {
      const { admin } = penstock;
      await populate(penstock, users);
      return {
        'a page of users': listing(admin, 'users', 30),
        'the last page of users': listing(admin, `users?page=${Math.floor(users / 30)}`, 30),
        'a search of users': listing(admin, 'users?query=user777@', 1),
        'all users': listing(admin, 'users/all', users + 1),
        'whom to share with': listing(admin, 'principals?query=user', 20),
        groups: listing(admin, 'groups', users / USERS_A_GROUP + 1),
        'a page of chats': listing(admin, 'chats?page=1', 60),
        'pinned chats': listing(admin, 'chats/pinned', 0),
        "chats' tags": listing(admin, 'chats/all/tags', 7),
        'a search of chats, common': listing(admin, 'chats/search?text=wheel', 60),
        'a search of chats, no match': listing(admin, 'chats/search?text=turbine', 0),
        'deleting a chat': async () => admin.delete(`/api/v1/chats/${await admin.newChat()}`),
        'stopping and starting': () => penstock.restart(),
      };
    },
  },
} satisfies Record<string, Case>;
