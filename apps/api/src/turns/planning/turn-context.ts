import { randomUUID } from 'node:crypto';

import type { ChatRequest, TurnContext } from '@penstock/protocol';

import type { Caller, RequestHead } from '../../identity/caller.ts';
import type { PlannedFilter, PlannedModel } from './performers.ts';

const CREDENTIAL_HEADER =
  /auth|cookie|token|key|secret|session|jwt|password|signature|oidc|assertion/;

export interface TurnFacts {
  id: string;
  body: ChatRequest;
  http: RequestHead;
  caller: Caller;
  /** Absent for a tool that a plugin calls. */
  model: PlannedModel | undefined;
  filters: PlannedFilter[];
}

/** What plugins are told of a turn. A request's own `metadata` cannot overwrite the platform's. */
export function contextOf({ id, body, http, caller, model, filters }: TurnFacts): TurnContext {
  const headers = Object.entries(http.headers)
    .filter(([name]) => !CREDENTIAL_HEADER.test(name))
    .map(([name, value]): [string, string] => [name, String(value)]);
  return {
    id,
    user: { ...caller.profile, id: caller.id },
    model: model?.entry ?? {},
    metadata: {
      ...body.metadata,
      user_id: caller.id,
      chat_id: body.chat_id ?? '',
      message_id: body.id ?? randomUUID(),
      session_id: body.session_id ?? null,
      filter_ids: filters.map(({ plugin }) => plugin.id),
      tool_ids: body.tool_ids ?? [],
      files: body.files ?? [],
      features: body.features ?? {},
      variables: body.variables ?? {},
      model: model?.entry ?? {},
      direct: false,
      params: {
        function_calling:
          body.params?.function_calling ?? model?.params.function_calling ?? 'native',
      },
    },
    request: {
      url: `${http.protocol}://${http.host}${http.routeOptions.url}`,
      headers: Object.fromEntries(headers),
      client: http.ip,
    },
  };
}
