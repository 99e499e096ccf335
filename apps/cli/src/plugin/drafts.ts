import { readFile, stat } from 'node:fs/promises';
import path from 'node:path';

import { entriesOfExport, exportedPlugin } from '@penstock/plugin-source';
import { StartupError } from '@penstock/settings';
import { glob } from 'tinyglobby';
import { z } from 'zod';

/** A plugin in an author's files. */
export interface Draft {
  path: string;
  id: string;
  source: string;
}

export interface Unreadable {
  path: string;
  id: string;
  error: string;
}

const IN_FOLDERS = '**/*.{py,ts,json}';
const NOT_PLUGINS = [
  '**/{node_modules,venv,site-packages,tests}/**',
  '**/{test_*,*_test,conftest,__*__}.py',
  '**/*.{test,spec,config,d}.ts',
];

/** Drops a leading byte order mark. */
const utf8 = new TextDecoder('utf-8', { fatal: true });

/** The plugins in a source file, an export file or a folder. */
export async function findDrafts(place: string): Promise<(Draft | Unreadable)[]> {
  const isFolder = await stat(place).then(
    (found) => found.isDirectory(),
    () => false,
  );
  const drafts = isFolder ? await draftsInFolder(place) : await draftsInFile(place);
  return drafts.length > 0 ? drafts : [{ path: place, id: '', error: 'It holds no plugin.' }];
}

export async function readDraft(file: string): Promise<Draft> {
  const [draft, ...others] = await findDrafts(file);
  if (others.length > 0)
    throw new StartupError(`${file} holds ${others.length + 1} plugins, not one.`);
  if ('error' in draft!) throw new StartupError(`${file}: ${draft.error}`);
  return draft!;
}

async function draftsInFolder(folder: string): Promise<(Draft | Unreadable)[]> {
  const files = await glob(IN_FOLDERS, {
    cwd: folder,
    ignore: NOT_PLUGINS,
    caseSensitiveMatch: false,
  });
  const drafts = [];
  for (const file of files.toSorted().map((name) => path.join(folder, name))) {
    // A folder has other JSON files too. An export file is known by its fields, even when damaged.
    const text = isJson(file) ? await readFile(file, 'utf8').catch(() => '') : undefined;
    if (text === undefined || /"content"\s*:\s*".*\b(class|def|export) /.test(text)) {
      drafts.push(...(await draftsInFile(file)));
    }
  }
  return drafts;
}

async function draftsInFile(file: string): Promise<(Draft | Unreadable)[]> {
  const named = { path: file, id: idOf(path.parse(file).name) };
  try {
    const source = utf8.decode(await readFile(file));
    if (!isJson(file)) return [{ ...named, source }];
    return entriesOfExport(JSON.parse(source)).map((entry, position) => {
      const { data, error } = exportedPlugin.safeParse(entry);
      if (data) return { path: file, id: idOf(data.id), source: data.content };
      return { ...named, error: `Entry ${position + 1} is no plugin. ${z.prettifyError(error)}` };
    });
  } catch (error) {
    return [{ ...named, error: `It cannot be read. ${(error as Error).message}` }];
  }
}

function isJson(file: string): boolean {
  return path.extname(file).toLowerCase() === '.json';
}

function idOf(name: string): string {
  return name
    .toLowerCase()
    .replace(/\P{XID_Continue}/gu, '_')
    .slice(0, 64);
}
