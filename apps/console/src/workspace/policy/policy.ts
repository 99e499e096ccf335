import { useQuery, type UseQueryResult } from '@tanstack/react-query';

import { type Answer, http } from '../../api/client.ts';
import { type Revision, revisionQuery } from '../../api/revisions.ts';
import type { Plugin } from '../plugins/plugin.ts';

export type Policy = Answer<'get', '/api/v1/tools/id/{id}/policy'>;

export function usePolicy({ root, params, id }: Plugin): UseQueryResult<Revision<Policy>> {
  return useQuery(
    revisionQuery([root, id, 'policy'], () => http.GET(`${root}/policy`, { params })),
  );
}

/** A saved list replaces the one before it, so this starts from the latest. */
export async function editEgress(
  { root, params }: Plugin,
  edit: (granted: string[]) => string[],
): Promise<void> {
  const { data, response } = await http.GET(`${root}/policy`, { params });
  const headers = { 'if-match': response.headers.get('etag') };
  await http.POST(`${root}/policy`, {
    params,
    headers,
    body: { egress: [...new Set(edit(data!.egress))] },
  });
}
