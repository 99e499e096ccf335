import { useMatch, useOutletContext } from 'react-router';

import type { Answer } from '../../api/client.ts';
import { useSession } from '../../session/session.ts';

export type Kind = 'tools' | 'functions';

/** A record, and what it takes to call its routes or link to it. */
export interface Plugin extends Omit<Answer<'get', '/api/v1/tools/id/{id}'>, 'type'> {
  type: Answer<'get', '/api/v1/tools/id/{id}/versions/{version}'>['type'];
  kind: Kind;
  root: `/api/v1/${Kind}/id/{id}`;
  params: { path: { id: string } };
  page: string;
}

export function pluginOf(kind: Kind, record: Answer<'get', '/api/v1/tools/id/{id}'>): Plugin {
  const { id, type = 'tool' } = record;
  const root = `/api/v1/${kind}/id/{id}` as const;
  return { ...record, type, kind, root, params: { path: { id } }, page: pageOf(kind, id) };
}

export function pageOf(kind: Kind, id: string): string {
  return `/workspace/${kind}/${encodeURIComponent(id)}`;
}

export function useKind(): Kind {
  return useMatch('/workspace/tools/*') ? 'tools' : 'functions';
}

/** In a tab of a plugin's page. */
export function usePlugin(): Plugin {
  return useOutletContext<Plugin>();
}

export function useIsAdmin(): boolean {
  return useSession().role === 'admin';
}
