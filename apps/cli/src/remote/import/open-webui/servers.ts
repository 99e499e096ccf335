import type { Sent } from '@penstock/api/imports';
import type { JsonObject } from '@penstock/protocol';

import type { Database } from './database.ts';
import { fieldsOf, listOf, type Note, type Row, textOf, Unmovable } from './rows.ts';
import { grantsInColumn, type Principals } from './sharing.ts';

/** Open WebUI starts out with this one, whether or not anyone uses it. */
const UNUSED_DEFAULT = 'https://api.openai.com/v1';

type Listed = Row & { id: string; url: string; key: string; config: JsonObject; isRepeat: boolean };
type Settings = Pick<Database, 'setting'>;

export async function connectionsIn(database: Settings): Promise<Listed[]> {
  const listed: Listed[] = [];
  for (const api of ['openai', 'ollama']) {
    const setting = (name: string): Promise<unknown> => database.setting(`${api}.${name}`);
    const urls = listOf(await setting(api === 'openai' ? 'api_base_urls' : 'base_urls'));
    const keys = listOf(await setting('api_keys'));
    const configs = fieldsOf(await setting('api_configs'));
    const isEnabled = (await setting('enable')) !== false;

    for (const [at, given] of urls.map(textOf).entries()) {
      const { key: ollamaKey, ...own } = fieldsOf(configs[at] ?? configs[given]);
      const [url, key] = [given.trim().replace(/\/+$/, ''), textOf(keys[at] ?? ollamaKey)];
      if (!url || (url === UNUSED_DEFAULT && !key)) continue;
      const config: JsonObject = {
        ...Object.fromEntries(Object.entries(own).filter(([, value]) => value !== '')),
        ...(api === 'ollama' && { provider: api }),
        ...(!isEnabled && { enable: false }),
      };
      // It is printed, so credentials in the URL stay out of it.
      const shown = url.replace(/(?<=\/\/)[^/]*@|\?.*/g, '');
      const id = `${shown} ${textOf(own['prefix_id']).trim()}`.trim();
      listed.push({ id, url, key, config, isRepeat: listed.some((one) => one.id === id) });
    }
  }
  return listed;
}

export function connectionOf({ isRepeat, id, url, key, config }: Listed): Sent<'connection'> {
  if (isRepeat) throw new Unmovable('An earlier connection has the same URL and prefix.');
  return { id, url, key, config };
}

/** One without an id goes by its position, and models refer to it so. */
export async function toolServersIn(database: Settings): Promise<Row[]> {
  return listOf(await database.setting('tool_server.connections')).map((entry, at) => {
    const server = fieldsOf(entry);
    const ownId = textOf(fieldsOf(server['info'])['id']) || String(at);
    return { id: `server:${server['type'] === 'mcp' ? 'mcp:' : ''}${ownId}`, ownId, server };
  });
}

export function toolServerOf(
  row: Row,
  principals: Principals,
  nullIsPublic: boolean,
  note: Note,
): Sent<'tool_server'> {
  const server = fieldsOf(row['server']);
  const { access_control: control, access_grants: listed, ...config } = fieldsOf(server['config']);
  const isStated = control !== undefined && (control !== null || nullIsPublic);
  const grants = listed ?? (isStated ? grantsInColumn('server', { access_control: control }) : []);

  // Encrypted with Open WebUI's key, and registered for its address.
  const { oauth_client_info: client, ...info } = fieldsOf(server['info']);
  if (client) note('Its users have to sign in to it again.');
  if (server['forward_cookies']) note("Users' cookies are no longer sent to it.");
  const form = {
    ...server,
    info: { ...info, id: row['ownId'] },
    config: {
      ...config,
      enable: config['enable'] === true,
      access_grants: principals.translate(listOf(grants), note),
    },
  };
  return { id: textOf(row['id']), server: form as Sent<'tool_server'>['server'] };
}
