import { readFile } from 'node:fs/promises';

import { entriesOfExport, shapeOf } from '@penstock/plugin-source';
import type { PluginKind } from '@penstock/protocol';
import { StartupError } from '@penstock/settings';

import { Refusal, Server } from '../../server.ts';
import { fieldsOf, type Row, textOf } from './rows.ts';

export type Exported = Row & { kind: PluginKind };

/** Drops a leading byte order mark. */
const utf8 = new TextDecoder('utf-8', { fatal: true });

export async function pluginsIn(file: string): Promise<Exported[]> {
  let entries;
  try {
    entries = entriesOfExport(JSON.parse(utf8.decode(await readFile(file)))).map(fieldsOf);
  } catch (error) {
    // A syntax error quotes the text, and a URL may hold a password.
    const reason = error instanceof SyntaxError ? 'It is not JSON.' : (error as Error).message;
    const message = `${file} is neither a database nor an export file. ${reason}`;
    throw new StartupError(message.replace(/\/\/\S*@/g, '//'));
  }
  if (!entries.some(({ content }) => content)) throw new StartupError(`${file} holds no plugin.`);
  return entries.map((entry, at) => ({
    ...entry,
    ...(!entry['id'] && { id: `entry ${at + 1} of ${file}`, content: undefined }),
    kind: shapeOf(textOf(entry['content'])) === 'tool' || 'specs' in entry ? 'tool' : 'function',
  }));
}

/** From a running Open WebUI, which is only read. */
export async function pluginsAt(url: string): Promise<Exported[]> {
  const token = process.env['OPEN_WEBUI_TOKEN'];
  if (!token) throw new StartupError(`Set OPEN_WEBUI_TOKEN to an administrator's key for ${url}.`);
  const source = new Server(url, token, 'Open WebUI');
  const plugins: Exported[] = [];
  try {
    for (const kind of ['tool', 'function'] as const) {
      for (const entry of await source.get<Row[]>(`/api/v1/${kind}s/export`)) {
        const path = `/api/v1/${kind}s/id/${encodeURIComponent(textOf(entry['id']))}/valves`;
        plugins.push({ ...entry, kind, valves: await source.get(path) });
      }
    }
  } catch (error) {
    throw error instanceof Refusal
      ? new StartupError(`Open WebUI refused: ${error.message}`)
      : error;
  }
  return plugins;
}
