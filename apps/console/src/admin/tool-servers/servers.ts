import { type Answer, http } from '../../api/client.ts';
import { type Revision, revisionQuery } from '../../api/revisions.ts';
import type { Grant } from '../../sharing/grants.ts';
import { itemsOf, pairsOf, withItem } from '../parts/lists.ts';
import { t } from './texts.ts';

const PATH = '/api/v1/configs/tool_servers';

export type Stored = Revision<Answer<'get', typeof PATH>>;
export type Server = Stored['value']['TOOL_SERVER_CONNECTIONS'][number];
export type Status = Answer<'get', `${typeof PATH}/status`>[number];

export const KINDS = { http: 'MCP', sse: 'MCP (SSE)', stdio: t('local'), openapi: 'OpenAPI' };
export type Kind = keyof typeof KINDS;

export const serversQuery = revisionQuery(['tool servers'], () => http.GET(PATH));

export const kindOf = ({ type, transport }: Server): Kind =>
  type === 'mcp' ? (transport ?? 'http') : 'openapi';
export const nameOf = ({ info }: Server): string => info?.name || info!.id!;
export const grantsOf = (server?: Server): Grant[] =>
  (server?.config?.access_grants ?? []) as Grant[];

/** With no `server`, it removes the one at that position. */
export function saveServer(
  { value, headers }: Stored,
  position: number,
  server?: Server,
): Promise<unknown> {
  const list = withItem(value.TOOL_SERVER_CONNECTIONS, position, server);
  return http.POST(PATH, { headers, body: { TOOL_SERVER_CONNECTIONS: list } });
}

/** What the dialog's fields say, over what it has no field for. */
export function serverFrom(
  values: Record<string, string | undefined>,
  grants: Grant[],
  old?: Server,
): Server {
  const { kind, id, name, url, path, spec, command, args, env, auth, key, headers } = values;
  const { client, secret, scope, filter, confirm, pool, timeout, concurrency, memory, egress } =
    values;
  return {
    ...(kind === 'openapi'
      ? { type: 'openapi', path, spec, spec_type: spec ? 'json' : 'url' }
      : { type: 'mcp', transport: kind as Server['transport'] }),
    ...(kind === 'stdio'
      ? { command, args: itemsOf(args, /\n/), env: pairsOf(env, '=') }
      : { url }),
    auth_type: (auth ?? 'none') as Server['auth_type'],
    key: key ?? '',
    headers: pairsOf(headers, ':'),
    info: {
      ...old?.info,
      id,
      name,
      oauth_client_id: client || undefined,
      oauth_client_secret: secret ?? '',
      oauth_scope: scope || undefined,
    },
    config: {
      ...old?.config,
      access_control: undefined,
      access_grants: grants,
      function_name_filter_list: itemsOf(filter),
      confirm_writes: confirm !== undefined,
    },
    policy: {
      pool: pool || undefined,
      timeout_seconds: Number(timeout) || undefined,
      concurrency: Number(concurrency) || undefined,
      memory_mb: Number(memory) || undefined,
      egress: egress ? itemsOf(egress) : undefined,
    },
  };
}
