import { isObject } from '@penstock/protocol';

import type { Database } from './database.ts';
import { decoded } from './rows.ts';

const TABLES = {
  prompt: 'prompts',
  skill: 'skills',
  folder: 'folders, with their instructions',
  shared_chat: 'links to shared chats',
  channel: 'channels',
  message: 'messages in channels',
  feedback: 'ratings',
  automation: 'automations',
  calendar_event: 'calendar events',
  app: 'apps',
  api_key: 'API keys',
  oauth_session: 'tokens from sign-ons and tool servers',
  knowledge_directory: 'folders in knowledge bases',
  tool_history: 'earlier versions',
  function_history: 'earlier versions',
  model_history: 'earlier versions',
};

/** What a database holds that Penstock has no place for, and how many of each. */
export async function leftBehind(database: Database): Promise<[string, number][]> {
  const counts: [string, number][] = [];
  for (const [table, what] of Object.entries(TABLES))
    counts.push([what, await database.count(table)]);
  const fileGrants = await database.where('access_grant', { resource_type: 'file' });
  counts.push(['grants on single files', fileGrants.length]);

  // Older releases keep the key with its user.
  for await (const user of (await database.table('user')).rows) {
    if (user['api_key']) counts.push([TABLES.api_key, 1]);
  }
  const groups = await database.where('group');
  const limited = groups.filter(({ permissions }) => isObject(decoded(permissions)));
  counts.push(["groups' feature permissions", limited.length]);
  const permissions = await database.setting('user.permissions');
  counts.push(['default feature permissions', permissions ? 1 : 0]);
  return counts;
}
