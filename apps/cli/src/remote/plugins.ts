import { parseFrontmatter, shapeOf } from '@penstock/plugin-source';
import { StartupError } from '@penstock/settings';

import type { Draft } from '../plugin/drafts.ts';
import { remark } from './output.ts';
import type { Server } from './server.ts';

const COLLECTIONS = ['tools', 'functions'] as const;

export interface Installed {
  id: string;
  name: string;
  user_id: string;
  /** Tools have none. */
  type?: string;
  hash: string;
  is_active: boolean;
  is_global?: boolean;
  access_grants: { principal_type: string; principal_id: string; permission: string }[];
  pending_version_id?: string | null;
  warnings: string[];
}

export function pathOf({ id, type }: Pick<Installed, 'id' | 'type'>): string {
  return `/api/v1/${type ? 'functions' : 'tools'}/id/${encodeURIComponent(id)}`;
}

export async function listPlugins(server: Server): Promise<Installed[]> {
  return (
    (await Promise.all(COLLECTIONS.map((name) => server.get<Installed[]>(`/api/v1/${name}/`))))
      .flat()
      // Tool servers are listed among the tools.
      .filter(({ hash }) => hash)
  );
}

/** A tool and a function can have one id, and then `tools/<id>` or `functions/<id>` tells which. */
export async function findPlugin(server: Server, name: string): Promise<Installed> {
  const found = (await listPlugins(server)).filter(
    (plugin) => plugin.id === name || pathOf(plugin).endsWith(`/${name.replace('/', '/id/')}`),
  );
  if (found.length === 1) return found[0]!;
  throw new StartupError(
    found.length > 0 ? `Say tools/${name} or functions/${name}.` : `You have no plugin "${name}".`,
  );
}

export function counterpartOf(
  { id, source }: Draft,
  installed: Installed[],
): Installed | undefined {
  const isTool = shapeOf(source) === 'tool';
  return installed.find((plugin) => plugin.id === id && !plugin.type === isTool);
}

export function save(
  server: Server,
  { id, path, source: content }: Draft,
  existing?: Installed,
): Promise<Installed> {
  remark(`Building and loading ${path}…`);
  if (existing) return server.post(`${pathOf(existing)}/update`, { content });
  const { title, description } = parseFrontmatter(content);
  const form = { id, name: title || id, content, meta: { description } };
  return server.post(`/api/v1/${shapeOf(content) === 'tool' ? 'tools' : 'functions'}/create`, form);
}
