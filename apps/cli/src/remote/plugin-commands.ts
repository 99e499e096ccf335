import { existsSync } from 'node:fs';
import { mkdir, readFile, writeFile } from 'node:fs/promises';
import path from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';

import { languageOf } from '@penstock/protocol';
import { StartupError } from '@penstock/settings';

import { findDrafts } from '../plugin/drafts.ts';
import { print, printTable } from './output.ts';
import { counterpartOf, findPlugin, listPlugins, pathOf, save } from './plugins.ts';
import { Refusal, type Server } from './server.ts';

const POLL_MS = 1000;
const SWITCHED_OFF = 'It is switched off. The console or `penstock apply` switches it on.';

interface Options {
  json?: boolean;
}

export async function list(server: Server, { json }: Options): Promise<boolean> {
  const plugins = await listPlugins(server);
  const rows = plugins.map(
    ({ id, type = 'tool', is_active: active, is_global: global, hash, name }) => [
      id,
      type,
      active ? (global ? 'global' : 'on') : 'off',
      hash.slice(0, 12),
      name,
    ],
  );
  if (json) console.log(JSON.stringify(plugins));
  else printTable([['ID', 'KIND', 'STATE', 'VERSION', 'NAME'], ...rows]);
  return true;
}

export async function push(server: Server, places: string[], { json }: Options): Promise<boolean> {
  const installed = await listPlugins(server);
  const reports = [];
  for (const draft of (await Promise.all(places.map(findDrafts))).flat()) {
    let outcome: { status: string; notes: string[] };
    try {
      if ('error' in draft) throw new Refusal(400, draft.error);
      const saved = await save(server, draft, counterpartOf(draft, installed));
      const status = saved.pending_version_id ? 'pending' : 'live';
      const isIdle = status === 'live' && !saved.is_active;
      outcome = { status, notes: [...saved.warnings, ...(isIdle ? [SWITCHED_OFF] : [])] };
    } catch (error) {
      if (!(error instanceof Refusal)) throw error;
      outcome = { status: 'failed', notes: [error.message] };
    }
    reports.push({ id: draft.id, path: draft.path, ...outcome });
    if (!json) print(outcome.status, [draft.id || draft.path, ...outcome.notes].join('\n'));
  }
  if (json) console.log(JSON.stringify(reports));
  return reports.every(({ status }) => status !== 'failed');
}

export async function pull(
  server: Server,
  name: string,
  options: Options & { to: string; force?: boolean },
): Promise<boolean> {
  const plugin = await findPlugin(server, name);
  const { content } = await server.get<{ content?: string }>(pathOf(plugin));
  if (content === undefined) throw new StartupError(`You may not read the source of "${name}".`);
  const file = path.join(
    options.to,
    `${path.basename(plugin.id)}.${languageOf(content) === 'typescript' ? 'ts' : 'py'}`,
  );
  if (!options.force && existsSync(file) && (await readFile(file, 'utf8')) !== content) {
    throw new StartupError(`${file} differs from the server's. Use --force to replace it.`);
  }
  await mkdir(options.to, { recursive: true });
  await writeFile(file, content);
  print(options.json ? JSON.stringify({ id: plugin.id, path: file }) : file);
  return true;
}

export async function logs(
  server: Server,
  name: string,
  { json, follow }: Options & { follow?: boolean },
): Promise<boolean> {
  const route = `${pathOf(await findPlugin(server, name))}/logs`;
  for (let after = 0; ; await sleep(POLL_MS)) {
    const { items } = await server.get<{ items: { id: number; time: string; text: string }[] }>(
      `${route}?after=${after}`,
    );
    for (const line of items) print(...(json ? [JSON.stringify(line)] : [line.time, line.text]));
    after = items.at(-1)?.id ?? after;
    if (!follow) return true;
  }
}
